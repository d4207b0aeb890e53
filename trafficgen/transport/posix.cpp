#include "trafficgen/transport/posix.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "common/errors.hpp"
#include "common/units.hpp"

namespace railyard::traffic {

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

Fd open_descriptor_of(int process, int number) {
  const std::string path = fmt::format("/proc/{}/fd/{}", process, number);
  Fd file(open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC));
  if (!file.is_open()) {
    throw MachineError(fmt::format(
        "cannot share memory through {}: {}; ranks that share memory must run as one user, in "
        "one PID namespace",
        path, error_text(errno)));
  }
  return file;
}

Mapping::Mapping(const Fd& file, std::size_t bytes) {
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     file.is_open() ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS, file.get(), 0);
  if (start == MAP_FAILED) {
    throw MachineError(fmt::format("cannot map {} of memory: {}; use a smaller size",
                                   to_string(Bytes{bytes}), error_text(errno)));
  }
  bytes_ = {static_cast<std::byte*>(start), bytes};
}

Mapping::~Mapping() { munmap(bytes_.data(), bytes_.size()); }

}  // namespace railyard::traffic
