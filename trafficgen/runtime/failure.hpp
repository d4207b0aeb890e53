// Why a job ended, as the rank that saw it tells it.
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

/// Thrown out of any wait when the job has failed somewhere else.
struct Stopped : FabricError {
  Stopped() : FabricError("another rank failed") {}
};

}  // namespace railyard::traffic
