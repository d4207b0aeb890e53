// What a workload asks of a lab, given the windows of the lab's transports.
#pragma once

#include "controller/model/scenario/demand.hpp"

namespace railyard {

/// rxe keeps at most 128 packets of a QP unacknowledged.
inline constexpr Bytes verbs_window{std::uint64_t{128} * 4154};
/// Linux's largest send buffer by default.
inline constexpr Bytes tcp_window = 4_MiB;

inline Demand demand_in_lab(const Fabric& fabric, const Workload& workload) {
  // After a failover, one plane may carry everything.
  const int planes = workload.failover == FailoverMode::off ? plane_count(fabric) : 1;
  return demand_of(workload, place_ranks(fabric, workload), planes,
                   {(workload.tcp ? tcp_window : verbs_window).count * workload.qps});
}

}  // namespace railyard
