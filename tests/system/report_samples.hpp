// Tests of Railyard's reports need results for fabrics (networks) that are too large or too unusual
// to emulate in a test. These functions make such results up.
#pragma once

#include "controller/experiment/sweep/sweep.hpp"
#include "controller/model/fabric/clos.hpp"

namespace railyard {

/// Returns a result for all-to-all traffic that takes the shortest paths. It has four cases.
/// "baseline" has no fault. "slow" has a transient fault on the first cable, and a finding about
/// it. "miswired" swaps the first and the last uplink. In "dead", the last switch is down and the
/// workload fails.
Result sample_result(const Fabric& fabric);

/// Returns a network such as a user might bring: three hosts on a triangle of routers, with a
/// fourth router behind them. Every name begins with `prefix`.
Fabric sample_own_lab(const std::string& prefix);

/// Returns a sweep (a series of runs) of sample_result() over the `values` of `key` and three
/// seeds. Its last point has not been run.
Sweep sample_sweep(const Fabric& fabric, const std::string& key, const Names& values);

}  // namespace railyard
