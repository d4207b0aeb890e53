// Finds the way that RoCE packets take: by asking each switch in turn, or by watching probes pass.
#pragma once

#include "controller/lab/agent/nodes/lab_parts.hpp"
#include "controller/lab/agent/ports/patch_panel.hpp"
#include "controller/model/observation/survey.hpp"

namespace railyard {

/// Sees the lab as it is at its construction.
class Tracer {
 public:
  Tracer(const LabParts& lab, PatchPanel& panel);

  /// Fills in the hops.
  void trace(std::vector<Path>& paths);
  /// Tries many flow labels between many pairs of ports, and gives each path that they take.
  std::vector<TracedPath> explore();
  [[nodiscard]] std::vector<Forwarding> forwarding() const;

 private:
  /// `seen` are switches' ports that a probe on this path came in by.
  void follow(Path& path, const std::set<std::pair<std::string, int>>& seen = {});

  const LabParts& lab_;
  PatchPanel& panel_;
  std::map<Port, Port> far_ends_;  ///< Of live cables.
  std::map<Port, int> indexes_;
  std::map<std::pair<std::string, int>, Port> ports_;
  std::map<Port, std::string> addresses_;
};

}  // namespace railyard
