// A sweep can run for hours, so a mistake at its last point must show before the first lab starts.
// Planning reads and checks the scenario at every point of the grid.
#pragma once

#include "controller/experiment/sweep/keys.hpp"
#include "controller/input/files/scenario_file.hpp"

namespace railyard {

struct SweepRequest {
  std::filesystem::path scenario;
  Names vary;             ///< Each as KEY=VALUES.
  std::string each_link;  ///< A fault's kind, and its keys as KEY=VALUE words.
  Names links;            ///< Shell patterns of nodes or ports, which limit `each_link`.
  bool diagnose = false;
  std::optional<std::filesystem::path> frr_configs;
};

/// Throws InputError, with the point that is at fault.
Sweep plan_sweep(const SweepRequest& request);

/// Keeps a point's result so far.
void record(Sweep& sweep, std::size_t point, Result result);

}  // namespace railyard
