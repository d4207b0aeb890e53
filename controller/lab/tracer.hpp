// Asks each switch in turn where it would send a RoCE packet.
#pragma once

#include "controller/lab/active_faults.hpp"
#include "controller/observation/survey.hpp"

namespace railyard {

/// Sees the lab as it is at its construction.
class Tracer {
 public:
  explicit Tracer(const LabParts& lab);

  /// Fills in the hops.
  void trace(Path& path);
  /// Tries many flow labels between many pairs of ports, and gives each path that they take.
  std::vector<TracedPath> explore();
  [[nodiscard]] std::vector<Forwarding> forwarding() const;

 private:
  const LabParts& lab_;
  std::map<Port, Port> far_ends_;  ///< Of live cables.
  std::map<Port, int> indexes_;
  std::map<std::pair<std::string, int>, Port> ports_;
  std::map<Port, std::string> addresses_;
};

}  // namespace railyard
