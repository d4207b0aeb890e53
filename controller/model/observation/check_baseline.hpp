// `check --baseline` reports only what is worse than at an earlier check. This is what it keeps of
// that earlier check.
#pragma once

#include <map>

#include "controller/model/observation/finding.hpp"

namespace railyard {

struct CheckBaseline {
  std::map<std::string, BitRate> ports;  ///< The measured rate of each port.
  std::map<std::string, int> widths;     ///< Each switch's widest ECMP group.
  /// These were known then, and so are accepted. Only their kinds and places count.
  std::vector<Finding> findings;
};

}  // namespace railyard
