// Where a fabric's switches and host ports go on a page: a panel for each plane, a row for each
// tier.
#pragma once

#include <map>

#include "controller/model/fabric/fabric.hpp"
#include "controller/report/html/svg.hpp"

namespace railyard::html {

/// Between two rows of switches.
inline constexpr double uplink_length = 86;

/// A switch, or one port of a host.
struct Tile {
  std::string name;
  std::string label;
  Box box;
  LabelStyle style;
  bool host = false;
};

struct FabricLayout {
  double width = 0;
  double height = 0;
  std::vector<std::pair<std::string, Box>> panels;
  /// A switch's is under a port without a name.
  std::map<Port, Tile> tiles;

  [[nodiscard]] const Tile& tile_of(const Port& port) const;
};

/// Tiers and planes follow from the cables, so a user's own lab is laid out like any other. If a
/// group of switches serves several planes, there is one panel.
FabricLayout lay_out(const Fabric& fabric);

}  // namespace railyard::html
