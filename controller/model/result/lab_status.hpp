// What a running lab says about itself. The agent fills these values in, and reports show them.
#pragma once

#include "controller/model/faults/fault.hpp"
#include "controller/model/observation/observation.hpp"

namespace railyard {

enum class LauncherKind { netns, containerlab };

inline std::string to_string(LauncherKind kind) {
  return kind == LauncherKind::netns ? "netns" : "containerlab";
}

struct RdmaPort {
  Port port;
  std::string address;
  std::string device;
  int mtu = 0;
  std::string network_namespace;  ///< A path.
};

struct LabInfo {
  std::string name;
  Fabric fabric;
  LauncherKind launcher = LauncherKind::netns;
  bool rdma = true;
  bool in_sandbox = false;
  std::string kernel;
  std::vector<RdmaPort> ports;  ///< In the order of Fabric::host_ports.
  std::vector<std::string> warnings;
  Bytes free_memory;  ///< Once the lab had started.
  bool virtual_time = false;
};

struct LabStatus {
  LabInfo info;
  std::vector<Fault> faults;
  Health health;
  std::vector<LinkCounters> links;
};

}  // namespace railyard
