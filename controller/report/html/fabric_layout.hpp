// Decides where the switches and host ports of a fabric (a network) go in its drawing. Each plane,
// which is a parallel network that shares no switch with the others, gets a panel. In a panel, each
// tier of switches gets a row, and the host ports form the bottom row. Lengths are in SVG pixels.
#pragma once

#include <map>

#include "controller/model/fabric/fabric.hpp"
#include "controller/report/html/svg.hpp"

namespace railyard::html {

/// The vertical gap between two rows of switches.
inline constexpr double uplink_length = 86;

/// The labelled rectangle that stands for a switch, or for one port of a host.
struct Tile {
  std::string name;   ///< The full name, for the tooltip.
  std::string label;  ///< The name as it is drawn, shortened to fit.
  Box box;
  LabelStyle style;
  bool host = false;
};

struct FabricLayout {
  double width = 0;
  double height = 0;
  std::vector<std::pair<std::string, Box>> panels;  ///< Each panel's title and area.
  /// A host port's tile is keyed by that port. A switch's is keyed by a Port that has the switch as
  /// its node, and an empty name.
  std::map<Port, Tile> tiles;

  /// Returns the tile at which a cable in this port ends.
  [[nodiscard]] const Tile& tile_of(const Port& port) const;
};

/// Works out the tiers and planes from the cables, so a topology that the user wrote is laid out
/// like a generated one. If any switch serves several planes, everything goes into one panel.
FabricLayout lay_out(const Fabric& fabric);

}  // namespace railyard::html
