// Finds the path that a RoCE flow takes through the emulated network, which depends on each
// switch's ECMP hash. For IPv4 it asks each switch's kernel in turn, as `ip route get` does. For
// IPv6 that answer can differ from what a real packet does, so it sends probes and watches where
// they pass.
#pragma once

#include "controller/lab/agent/nodes/lab_parts.hpp"
#include "controller/lab/agent/ports/patch_panel.hpp"
#include "controller/model/observation/survey.hpp"

namespace railyard {

/// A tracer notes which cables are up when it is constructed, so make a new one after a change.
class Tracer {
 public:
  Tracer(const LabParts& lab, PatchPanel& panel);

  /// Fills in each path's hops and whether it arrives, given its two ends and its UDP source port.
  void trace(std::vector<Path>& paths);
  /// Traces flows with many source ports between many pairs of host ports. Returns each distinct
  /// path once, with the number of flows that took it.
  std::vector<TracedPath> explore();
  /// Returns each switch's next hops towards each host port to which it has a route.
  [[nodiscard]] std::vector<Forwarding> forwarding() const;

 private:
  /// Traces one path. `seen` has the switch ports by which a probe on this path came in, each as a
  /// switch's name and an interface index. Where it has no answer, the kernel is asked.
  void follow(Path& path, const std::set<std::pair<std::string, int>>& seen = {});

  const LabParts& lab_;
  PatchPanel& panel_;
  std::map<Port, Port> far_ends_;  ///< The port at the other end of each cable that is up.
  std::map<Port, int> indexes_;    ///< The interface index of each port that is up.
  std::map<std::pair<std::string, int>, Port> ports_;  ///< The reverse of `indexes_`.
  std::map<Port, std::string> addresses_;
};

}  // namespace railyard
