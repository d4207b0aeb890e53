// What a rank asks of its machine: its name, and memory to share.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "common/posix/descriptor.hpp"

namespace railyard::traffic {

std::string host_name();

/// Opens what another process of this machine has open. Throws MachineError.
Fd open_descriptor_of(int process, int number);

class Mapping {
 public:
  /// Of the whole of a shared file, or of private memory if `file` is not open.
  Mapping(const Fd& file, std::size_t bytes);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }

 private:
  std::span<std::byte> bytes_;
};

}  // namespace railyard::traffic
