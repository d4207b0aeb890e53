// `railyard check` tests the health of a running fabric. With `--baseline`, it reports only what is
// worse than at an earlier check. A CheckBaseline is what it needs to know of that earlier check.
#pragma once

#include <map>

#include "controller/model/observation/finding.hpp"

namespace railyard {

struct CheckBaseline {
  std::map<std::string, BitRate> ports;  ///< The measured rate of each port.
  /// The number of next hops in each switch's widest ECMP group.
  std::map<std::string, int> widths;
  /// The problems that the earlier check found. If the new check finds a problem of the same kind
  /// in the same place, it only mentions it in a note. The exception is a slow cable that has
  /// become slower.
  std::vector<Finding> findings;
};

}  // namespace railyard
