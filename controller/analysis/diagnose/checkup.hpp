// `railyard check` asks whether a running emulated fabric is healthy. It runs the diagnosis on a
// survey of the fabric's state and of probe packets, and sorts the outcome into topics such as
// cabling, BGP and bandwidth. An earlier checkup can serve as the baseline, so that only what has
// become worse is reported.
#pragma once

#include "controller/analysis/diagnose/evidence.hpp"
#include "controller/model/observation/check_baseline.hpp"

namespace railyard {

/// The verdict on one topic, such as "cabling".
struct Check {
  std::string name;
  /// There is no verdict if the topic cannot be tested on this fabric.
  std::optional<bool> passed;
  std::string detail;
};

/// The bandwidth of a path or of a rail. A path has the rate of its slowest cable. A rail is the
/// set of ports that have the same position on every host, and has the sum of those ports' rates.
/// Rates are scaled up from the slowed emulation to those of the real fabric.
struct Bandwidth {
  std::string name;
  BitRate measured;
  BitRate expected;
};

struct Checkup {
  std::vector<Check> checks;
  std::vector<Bandwidth> rails;
  std::vector<Bandwidth> paths;
  /// The measured rate of each port that probes could fill, or found to be slow.
  std::map<std::string, BitRate> ports;
  /// The number of next hops in each switch's widest ECMP group.
  std::map<std::string, int> widths;
  Diagnosis diagnosis;
};

Checkup check_fabric(const Fabric& plan, const Survey& survey,
                     const std::optional<CheckBaseline>& baseline);

}  // namespace railyard
