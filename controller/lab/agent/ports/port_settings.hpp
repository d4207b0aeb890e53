// Taking a port down loses its static routes, and recabling loses everything. This brings it back.
#pragma once

#include "controller/lab/agent/nodes/iproute.hpp"
#include "controller/lab/agent/nodes/nodes.hpp"

namespace railyard {

struct PortSettings {
  std::string name;
  Interface interface;
  Lines routes;
  std::map<std::string, std::string> sysctls;
};

PortSettings save_port(RunningNode& node, const std::string& name);
/// Also brings the port up.
void restore_port(RunningNode& node, const PortSettings& settings);

}  // namespace railyard
