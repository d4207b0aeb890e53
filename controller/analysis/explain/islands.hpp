// Cables that are lost can break a fabric into islands, between which no route is possible.
#pragma once

#include <map>
#include <set>

#include "controller/model/fabric/fabric.hpp"

namespace railyard {

class Islands {
 public:
  /// A cable is lost if either of its ends is in `lost`.
  Islands(const Fabric& plan, const std::set<Port>& lost);

  /// Returns true if there is no way between two host ports. Hosts do not forward.
  [[nodiscard]] bool separate(const Port& from, const Port& to) const {
    return island_of_.at(from) != island_of_.at(to);
  }

 private:
  std::map<Port, std::string> island_of_;
};

}  // namespace railyard
