// Peers write straight into the memory of a traffic generator process, by RDMA or through shared
// memory. Registering or sharing memory is slow, so the process takes all such memory from one
// block, the arena, which is set up once. Peers name a place in it by its offset.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "trafficgen/transport/posix.hpp"

namespace railyard::traffic {

class Arena {
 public:
  /// Returns the space that allocate() uses for `bytes`, which it rounds up to whole cache lines.
  static constexpr std::uint64_t footprint(std::uint64_t bytes) { return (bytes + 63) / 64 * 64; }

  /// Maps the memory and touches every page, so that no page fault slows the first iteration. Other
  /// processes of this machine can map a `shareable` arena.
  Arena(std::uint64_t bytes, bool shareable);

  /// Returns zeroed memory, which is never freed while the arena lives.
  std::span<std::byte> allocate(std::uint64_t bytes);
  [[nodiscard]] std::span<std::byte> bytes() const { return mapping_.bytes(); }
  [[nodiscard]] std::uint64_t offset_of(const void* address) const {
    return static_cast<const std::byte*>(address) - bytes().data();
  }
  /// Returns the file behind the memory. It is open only if the arena is shareable.
  [[nodiscard]] const Fd& file() const { return file_; }

 private:
  Fd file_;
  Mapping mapping_;
  std::uint64_t used_ = 0;
};

}  // namespace railyard::traffic
