// A conclusion about a fabric, with what supports it.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "controller/model/fabric/fabric.hpp"

namespace railyard {

struct Finding {
  std::string kind;  ///< A fault's name where one fits.
  /// Cables, each with the end nearer to the hosts first. Several where evidence cannot choose.
  std::vector<std::pair<Port, Port>> links;
  std::string direction = "both";  ///< Or "tx" or "rx", seen from the first end.
  std::vector<std::string> nodes;
  std::vector<int> ranks;
  std::string summary;  ///< A clause that can follow "because".
  std::string evidence;
  std::string remedy;
};

/// What is wrong with a fabric, in the order in which findings are listed.
const std::vector<std::string>& finding_kinds();
/// What follows from a fabric's design or from a workload.
const std::vector<std::string>& note_kinds();

/// `place` is a port, a node or "rank 3". A node counts as named by its cables too.
bool names(const Finding& finding, const std::string& place);

}  // namespace railyard
