// Snapshots of the QEMU guest are cached on disk. The cache needs a key for everything that a guest
// was built from, and a checksum to notice damage. Both cover large files, so they use the fast
// 128-bit XXH3 hash, which is not cryptographic.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "controller/system/fd.hpp"

struct XXH3_state_s;

namespace railyard {

class Digest {
 public:
  static constexpr std::size_t letters = 32;  ///< The length of what `hex` returns.

  Digest();

  /// Hashes the piece with its length, so that "ab" then "c" differs from "a" then "bc".
  Digest& add(std::string_view piece);
  Digest& add_file(const Fd& file);
  [[nodiscard]] std::string hex() const;

 private:
  std::shared_ptr<XXH3_state_s> state_;
};

}  // namespace railyard
