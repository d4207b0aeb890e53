#include "controller/system/digest.hpp"

#include <fmt/core.h>
#include <xxhash.h>

namespace railyard {

Digest::Digest() : state_(XXH3_createState(), XXH3_freeState) { XXH3_128bits_reset(state_.get()); }

Digest& Digest::add(std::string_view piece) {
  const std::uint64_t size = piece.size();
  XXH3_128bits_update(state_.get(), &size, sizeof size);
  XXH3_128bits_update(state_.get(), piece.data(), piece.size());
  return *this;
}

Digest& Digest::add_file(const Fd& file) {
  std::string block;
  for (std::uint64_t offset = 0; read_at(file, offset, (256_KiB).count, block);
       offset += block.size()) {
    add(block);
  }
  return add("");
}

std::string Digest::hex() const {
  const XXH128_hash_t hash = XXH3_128bits_digest(state_.get());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace railyard
