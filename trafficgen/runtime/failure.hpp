// When one rank (process) of a job fails, the whole job must end and say why. A Failure is that
// rank's account of what went wrong. It is sent as bytes to rank 0, which reports it and stops the
// other ranks.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "common/errors.hpp"
#include "trafficgen/transport/wire.hpp"

namespace railyard::traffic {

struct Failure {
  int rank = 0;
  std::string message;
  ExitCode code = ExitCode::fabric_at_fault;
  /// If a connection failed, `peer` is the rank at its other end. `device` and `plane` then say
  /// which local device and which of the parallel networks it used.
  std::optional<int> peer;
  std::string device;
  std::optional<int> plane;

  [[nodiscard]] std::string encode() const {
    return pack(rank) + pack_text(message) + pack(code) + pack(peer) + pack_text(device) +
           pack(plane);
  }

  static Failure decode(std::string_view bytes) {
    return {unpack<int>(bytes),      unpack_text(bytes),
            unpack<ExitCode>(bytes), unpack<std::optional<int>>(bytes),
            unpack_text(bytes),      unpack<std::optional<int>>(bytes)};
  }
};

/// A rank that is waiting for something throws this when the job has failed at another rank.
struct Stopped : FabricError {
  Stopped() : FabricError("another rank failed") {}
};

}  // namespace railyard::traffic
