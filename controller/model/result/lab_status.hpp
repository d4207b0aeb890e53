// A lab is a running emulation of a fabric, in which each host and switch is a network namespace.
// These structs describe a lab and its present state. The agent, which is the process that runs the
// lab, fills them in, and commands such as `railyard status` show them.
#pragma once

#include "controller/model/faults/fault.hpp"
#include "controller/model/observation/observation.hpp"

namespace railyard {

/// What creates the lab's nodes: Railyard itself, as plain network namespaces, or containerlab.
enum class LauncherKind { netns, containerlab };

inline std::string to_string(LauncherKind kind) {
  return kind == LauncherKind::netns ? "netns" : "containerlab";
}

/// A port of a host's NIC, with its IP address and the name of its RDMA device.
struct RdmaPort {
  Port port;
  std::string address;
  std::string device;
  int mtu = 0;
  std::string network_namespace;  ///< The path of the file that stands for the host's namespace.
};

struct LabInfo {
  std::string name;
  Fabric fabric;
  LauncherKind launcher = LauncherKind::netns;
  /// This is false for a lab that only routes, and has no RDMA devices.
  bool rdma = true;
  /// This is true if the lab runs in a QEMU virtual machine, and not directly on this machine.
  bool in_sandbox = false;
  std::string kernel;
  std::vector<RdmaPort> ports;  ///< The ports are in the order of Fabric::host_ports.
  std::vector<std::string> warnings;
  Bytes free_memory;  ///< The memory that was still free once the lab had started.
  /// This is true if the lab's clock advances with the instructions executed, and not in real time.
  bool virtual_time = false;
  /// The version of FRR that the routers run, such as "10.3", or a list if they differ. It is empty
  /// if no node runs FRR.
  std::string frr;
  /// This is true if each RDMA device can be seen only from its host's network namespace.
  bool private_devices = false;
};

struct LabStatus {
  LabInfo info;
  std::vector<Fault> faults;
  Health health;
  std::vector<LinkCounters> links;
};

}  // namespace railyard
