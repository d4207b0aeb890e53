// Processes of the traffic generator that run on one machine can exchange data through shared
// memory. These wrappers of system calls let one process open and map another's memory file.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "common/posix/descriptor.hpp"

namespace railyard::traffic {

std::string host_name();

/// Opens descriptor `number` of another process, through /proc. Throws MachineError on failure.
Fd open_descriptor_of(int process, int number);

class Mapping {
 public:
  /// Maps `bytes` of the file as shared memory, or private memory if `file` is not open.
  Mapping(const Fd& file, std::size_t bytes);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }

 private:
  std::span<std::byte> bytes_;
};

}  // namespace railyard::traffic
