// What a rank has counted, on its way to rank 0.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/units.hpp"
#include "trafficgen/transport/wire.hpp"

namespace railyard::traffic {

enum class Medium { shm, tcp, verbs };

struct Flow {
  int from = 0;
  int to = 0;
  Medium medium = Medium::shm;
  int plane = 0;
  std::uint64_t payload_bytes = 0;
};

struct FailoverEvent {
  int from = 0;
  int to = 0;
  int plane = 0;
  int iteration = 0;  ///< From 1; 0 before the timed ones.
  bool restored = false;
  bool operator==(const FailoverEvent&) const = default;
};

struct RetransmitCount {
  std::uint64_t counter = 0;  ///< Ranks that share a port name the same counter.
  std::optional<std::uint64_t> count;
};

struct StepTime {
  Seconds total{};
  Seconds compute{};
  Seconds late{};  ///< From being told to start to entering the collective.
};

struct RankStatistics {
  struct Summary {
    std::uint64_t wrong = 0;
    Medium fabric = Medium::shm;
    bool software = false;
    std::optional<int> path_mtu;
    std::optional<int> retry_count;
  };

  Summary summary;
  std::vector<Flow> flows;
  std::vector<FailoverEvent> failovers;
  std::vector<RetransmitCount> retransmits;
  std::vector<StepTime> steps;

  [[nodiscard]] std::string encode() const {
    return pack(summary) + pack_list(flows) + pack_list(failovers) + pack_list(retransmits) +
           pack_list(steps);
  }

  /// No bytes, as from a rank that died, give no statistics.
  static RankStatistics decode(std::string_view bytes) {
    if (bytes.empty()) {
      return {};
    }
    return {unpack<Summary>(bytes), unpack_list<Flow>(bytes), unpack_list<FailoverEvent>(bytes),
            unpack_list<RetransmitCount>(bytes), unpack_list<StepTime>(bytes)};
  }
};

}  // namespace railyard::traffic
