// `railyard check` asks whether a lab that is up is healthy. It runs the diagnosis on a survey, and
// sorts the outcome into topics such as cabling, BGP and bandwidth. An earlier checkup can serve as
// the baseline.
#pragma once

#include "controller/analysis/diagnose/evidence.hpp"
#include "controller/model/observation/check_baseline.hpp"

namespace railyard {

struct Check {
  std::string name;
  std::optional<bool> passed;  ///< Absent if this lab cannot show it.
  std::string detail;
};

/// The slowest cable of a path, or the sum of a rail's ports, in fabric time.
struct Bandwidth {
  std::string name;
  BitRate measured;
  BitRate expected;
};

struct Checkup {
  std::vector<Check> checks;
  std::vector<Bandwidth> rails;
  std::vector<Bandwidth> paths;
  std::map<std::string, BitRate> ports;  ///< Those that probes could fill, or found slow.
  std::map<std::string, int> widths;     ///< Each switch's widest ECMP group.
  Diagnosis diagnosis;
};

Checkup check_fabric(const Fabric& plan, const Survey& survey,
                     const std::optional<CheckBaseline>& baseline);

}  // namespace railyard
