// Prepares the sandbox or the host for a lab, and starts the lab there.
#pragma once

#include <memory>

#include "controller/lab/protocol/client.hpp"

namespace railyard {

struct SiteOptions {
  std::string name;
  bool on_host = false;
  LauncherKind launcher = LauncherKind::netns;
  bool rdma = true;
  bool stays_up = false;  ///< Users will run their own commands in it.
  Bytes workload_memory;
  bool wall_clock = false;  ///< In the sandbox; the host has no other.
  bool snapshot = true;
  bool will_diagnose = false;
  std::optional<std::size_t>
      jobs;  ///< Cases at once; by default, as many as cores and memory allow.
};

inline bool uses_snapshot(const SiteOptions& options) {
  return options.snapshot && !options.on_host && !options.wall_clock;
}

struct StartedLab {
  std::unique_ptr<OwnedAgent> agent;  ///< Destruction removes the lab.
  LabInfo info;
  int lost_event = -1;  ///< Becomes readable if the sandbox dies.
};

/// Throws InputError or MachineError for all that can be known before anything starts.
void check_site(const LabSource& source, const SiteOptions& options);

bool uses_our_image(const LabSource& source);
/// Without its paths.
StartRequest start_request(const LabSource& source, const SiteOptions& options);

/// On the host, the caller must hold the lab's record.
StartedLab start_lab(const LabSource& source, const SiteOptions& options);

}  // namespace railyard
