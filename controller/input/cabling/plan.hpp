// A cabling plan for a real fabric, from any of the files that people keep one in.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "controller/model/fabric/fabric.hpp"

namespace railyard {

struct CablingPlan {
  std::string format;
  std::vector<Cable> cables;  ///< Each once, without a rate or an MTU.
  std::set<std::string> nodes;
  /// Ports that lead out of the plan, or are shut down: whatever they see is right.
  std::set<Port> exempt;
  /// Ports that the plan names by their LLDP description.
  std::set<Port> described;
  std::map<std::string, Port> macs;  ///< In lower case.
  std::string node_prefix;           ///< What containerlab puts before a node's name.
  std::vector<std::string> warnings;
};

/// The format is told from the extension, or else from the content. Throws InputError.
CablingPlan read_cabling_plan(const std::filesystem::path& file);

}  // namespace railyard
