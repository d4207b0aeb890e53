// One wrong line of configuration shows at many ports, and for many destinations. This gathers the
// symptoms that are blamed on the same thing, so that each cause makes one finding.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "controller/analysis/diagnose/routers.hpp"

namespace railyard {

class SharedCauses {
 public:
  /// `port` is the one whose session is down, or that the route to `destination` avoids.
  void add(const Blame& blame, const Port& port, const std::optional<Port>& destination);
  /// Adds a finding for each cause, and forgets them.
  void report(DiagnosisContext& context);

 private:
  struct SharedCause {
    Blame blame;
    std::set<Port> ports;
    std::set<Port> destinations;
    std::set<std::string> prefixes;
  };

  std::vector<SharedCause> causes_;
};

/// Returns a clause such as "leaf-a1's BGP session on swp3 is down".
std::string sessions_are_down(const std::string& node, const Names& ports);

}  // namespace railyard
