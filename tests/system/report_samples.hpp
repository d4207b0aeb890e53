// Made-up results, of fabrics that are too large or too odd to run for a test of the report.
#pragma once

#include "controller/experiment/sweep/sweep.hpp"
#include "controller/model/fabric/clos.hpp"

namespace railyard {

/// All-to-all by shortest paths. The cases are "baseline"; "slow", with a transient fault on the
/// first cable and its finding; "miswired", with the first and the last uplink swapped; and "dead",
/// in which the last switch is down and the workload fails.
Result sample_result(const Fabric& fabric);

/// A user's own lab: three hosts on a triangle of routers, with a fourth router behind them. Every
/// name begins with `prefix`.
Fabric sample_own_lab(const std::string& prefix);

/// Of `sample_result`, over `key` and three seeds. The last point has not run.
Sweep sample_sweep(const Fabric& fabric, const std::string& key, const Names& values);

}  // namespace railyard
