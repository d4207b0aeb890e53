// The code that injects faults into a lab (a running emulated network), and the code that inspects
// one, need the same few parts of it. This struct passes them references, so that they need not
// depend on the Lab class, which owns both.
#pragma once

#include <algorithm>
#include <functional>

#include "controller/lab/agent/nodes/nodes.hpp"
#include "controller/model/faults/wiring.hpp"
#include "controller/system/process.hpp"

namespace railyard {

/// The file that a node's FRR started from.
struct FrrFile {
  std::string name;  ///< The name by which the user knows it.
  std::string text;
  bool is_under_test = false;  ///< It came from --frr-configs.
};

struct LabParts {
  const Fabric& fabric;  ///< The network as it was planned.
  Nodes& nodes;
  const std::vector<HostPort>& host_ports;  ///< The hosts' ports, with their addresses filled in.
  const Wiring& wiring;                     ///< The cables as they currently are, under the faults.
  /// Returns a command that runs `argv` inside the named host or switch.
  std::function<Command(const std::string& node, std::vector<std::string> argv)> command;
  const std::map<std::string, FrrFile>& frr_files;  ///< The frr.conf of each node that binds one.

  [[nodiscard]] const HostPort& host_port(const Port& port) const {
    return *std::ranges::find(host_ports, port, &HostPort::port);
  }
};

}  // namespace railyard
