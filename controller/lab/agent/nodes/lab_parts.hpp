// The parts of a running lab that faults and surveys work on.
#pragma once

#include <algorithm>
#include <functional>

#include "controller/lab/agent/nodes/nodes.hpp"
#include "controller/model/faults/wiring.hpp"
#include "controller/system/process.hpp"

namespace railyard {

struct LabParts {
  const Fabric& fabric;
  Nodes& nodes;
  const std::vector<HostPort>& host_ports;  ///< With their addresses.
  const Wiring& wiring;
  std::function<Command(const std::string& node, std::vector<std::string> argv)> command;

  [[nodiscard]] const HostPort& host_port(const Port& port) const {
    return *std::ranges::find(host_ports, port, &HostPort::port);
  }
};

}  // namespace railyard
