#include "trafficgen/transport/arena.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <stdexcept>

#include "common/errors.hpp"
#include "common/units.hpp"

namespace railyard::traffic {
namespace {

constexpr std::uint64_t page_bytes = 4096;

/// Checks the free memory first, because Linux would grant too much now and kill the process later.
Fd backing_file(std::uint64_t bytes, bool shareable) {
  const auto available =
      size_labelled("MemAvailable:", try_read_file("/proc/meminfo").value_or(""));
  if (available && Bytes{bytes} > *available) {
    throw MachineError(
        fmt::format("its buffers need {} of memory and {} is free: use a smaller size",
                    to_string(Bytes{bytes}), to_string(*available)));
  }
  if (!shareable) {
    return {};
  }
  Fd file(check(memfd_create("railyard-trafficgen", MFD_CLOEXEC), "make shared memory"));
  check(ftruncate(file.get(), static_cast<off_t>(bytes)), "size shared memory");
  return file;
}

}  // namespace

Arena::Arena(std::uint64_t bytes, bool shareable)
    : file_(backing_file(std::max(bytes, page_bytes), shareable)),
      mapping_(file_, std::max(bytes, page_bytes)) {
  const std::span<std::byte> memory = mapping_.bytes();
  madvise(memory.data(), memory.size(), MADV_HUGEPAGE);  // Only a hint.
  for (std::size_t offset = 0; offset < memory.size(); offset += page_bytes) {
    memory[offset] = {};
  }
}

std::span<std::byte> Arena::allocate(std::uint64_t bytes) {
  if (footprint(bytes) > mapping_.bytes().size() - used_) {
    throw std::logic_error("the arena was sized too small");
  }
  return mapping_.bytes().subspan(std::exchange(used_, used_ + footprint(bytes)), bytes);
}

}  // namespace railyard::traffic
