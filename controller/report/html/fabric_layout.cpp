#include "controller/report/html/fabric_layout.hpp"

#include <algorithm>
#include <deque>
#include <set>

namespace railyard::html {
namespace {

constexpr double panel_padding = 8;
constexpr double panel_gap = 12;
constexpr double panel_title_height = 34;
constexpr double host_cable_length = 62;
constexpr double tile_height = 24;
constexpr double tile_gap = 3;
constexpr double smallest_label = 10;
constexpr double longest_label = 125;
/// The least distance from one tile to the next, which leaves room for a vertical label.
constexpr double tightest_pitch = 12.75;
constexpr double roomy_pitch = 24;

using NodeNames = std::vector<std::string>;

/// What one panel holds, from left to right.
struct Plane {
  std::vector<NodeNames> tiers;  ///< The switches of each tier, starting nearest the hosts.
  /// The host ports under each switch of the first tier. Ports that are cabled straight to other
  /// hosts form a last group.
  std::vector<std::vector<Port>> groups;

  [[nodiscard]] double largest_group() const {
    std::size_t largest = 1;
    for (const auto& group : groups) {
      largest = std::max(largest, group.size());
    }
    return static_cast<double>(largest);
  }

  [[nodiscard]] double group_gap() const {
    return std::min(tile_gap, largest_group() * tile_gap / 4);
  }

  [[nodiscard]] double width_at(double pitch) const {
    double width = static_cast<double>(groups.size()) * (largest_group() * pitch + group_gap());
    for (std::size_t tier = 1; tier < tiers.size(); ++tier) {
      width = std::max(width, static_cast<double>(tiers[tier].size()) * (pitch + tile_gap));
    }
    return width + 2 * panel_padding;
  }
};

/// Sorts the switches and host ports into planes and tiers.
class PlaneSorter {
 public:
  explicit PlaneSorter(const Fabric& fabric) : fabric_(fabric) {
    const NodeNames hosts = host_names(fabric);
    hosts_.insert(hosts.begin(), hosts.end());
    for (const Cable& cable : fabric.cables) {
      for (const Port& end : {cable.a, cable.b}) {
        const std::string& peer = far_end(cable, end).node;
        if (hosts_.contains(end.node)) {
          const HostPort* known = find_host_port(fabric, end);
          ports_.push_back({end, peer, known != nullptr ? known->plane : 0});
        } else if (!hosts_.contains(peer)) {
          neighbours_[end.node].push_back(peer);
        }
      }
    }
    spread_from_hosts();
  }

  [[nodiscard]] std::map<int, Plane> planes() const {
    std::map<int, Plane> found;
    for (const std::string& name : switches_in_order()) {
      const auto place = places_.find(name);
      const Place at = place != places_.end() ? place->second : Place{top_tier_ + 1, 0};
      auto& tiers = found[mixed_ ? 0 : at.plane].tiers;
      tiers.resize(std::max(tiers.size(), at.tier + 1));
      tiers[at.tier].push_back(name);
    }
    for (const CabledPort& port : ports_) {
      Plane& plane = found[mixed_ ? 0 : port.plane];
      plane.tiers.resize(std::max<std::size_t>(plane.tiers.size(), 1));
      const NodeNames& leaves = plane.tiers.front();
      const std::size_t group = std::ranges::find(leaves, port.peer) - leaves.begin();
      plane.groups.resize(std::max(plane.groups.size(), group + 1));
      plane.groups[group].push_back(port.port);
    }
    return found;
  }

  [[nodiscard]] bool mixed() const { return mixed_; }

 private:
  struct CabledPort {
    Port port;
    std::string peer;
    int plane = 0;
  };

  struct Place {
    std::size_t tier = 0;
    int plane = 0;
  };

  /// Searches breadth first from the host ports. A switch's tier is its distance from the hosts,
  /// and its plane is that of the port from which it was first reached.
  void spread_from_hosts() {
    std::deque<std::pair<std::string, Place>> next;
    for (const CabledPort& port : ports_) {
      if (!hosts_.contains(port.peer)) {
        next.emplace_back(port.peer, Place{0, port.plane});
      }
    }
    for (; !next.empty(); next.pop_front()) {
      const auto [name, place] = next.front();
      const auto [known, is_new] = places_.emplace(name, place);
      mixed_ = mixed_ || known->second.plane != place.plane;
      if (is_new) {
        reached_.push_back(name);
        top_tier_ = place.tier;
        for (const std::string& peer : neighbours_[name]) {
          next.emplace_back(peer, Place{place.tier + 1, place.plane});
        }
      }
    }
  }

  /// A generated fabric keeps its own order. In a user's topology, the order in which the search
  /// reached the switches crosses fewer cables than the file's order does.
  [[nodiscard]] NodeNames switches_in_order() const {
    NodeNames names = fabric_.generated ? NodeNames{} : reached_;
    for (const Node& node : fabric_.nodes) {
      if (node.role != Role::host && (fabric_.generated || !places_.contains(node.name))) {
        names.push_back(node.name);
      }
    }
    return names;
  }

  const Fabric& fabric_;
  std::set<std::string> hosts_;
  std::vector<CabledPort> ports_;
  std::map<std::string, NodeNames> neighbours_;
  std::map<std::string, Place> places_;
  NodeNames reached_;
  std::size_t top_tier_ = 0;
  bool mixed_ = false;
};

using TileRow = std::vector<std::pair<Port, Tile>>;

/// Adds a row of equally wide tiles, and returns the y of its bottom. The labels are turned
/// vertical if the tiles are narrow and some label does not fit.
double add_row(FabricLayout& layout, TileRow row, double top) {
  const double room = row.front().second.box.width - 3;
  double widest = 0;  // The widest label, at a font size of 1.
  for (const auto& [key, tile] : row) {
    widest = std::max(widest, text_width(tile.label, 1));
  }
  LabelStyle style{.size = std::clamp(room / widest, smallest_label, label_size + 1)};
  style.upright = widest * smallest_label > room && room < longest_label * 0.6;
  if (style.upright && room > roomy_pitch / 2) {
    style.size = label_size;
  }
  const double length = style.upright ? std::min(widest * style.size, longest_label) : room;
  const double height = style.upright ? length + 10 : tile_height;
  for (auto& [key, tile] : row) {
    tile.label = elide(tile.label, length + 0.5, style.size);
    tile.box.y = top;
    tile.box.height = height;
    tile.style = style;
    layout.tiles.emplace(key, tile);
  }
  return top + height;
}

TileRow switch_row(const NodeNames& names, double left, double slot, double width) {
  TileRow row;
  for (const std::string& name : names) {
    const double centre = left + slot * (static_cast<double>(row.size()) + 0.5);
    row.emplace_back(Port{name, ""}, Tile{name, name, {.x = centre - width / 2, .width = width}});
  }
  return row;
}

TileRow host_row(const Plane& plane, double left, double slot, double pitch) {
  std::set<std::string> hosts;
  TileRow row;
  for (const auto& group : plane.groups) {
    double x = left + (slot - pitch * static_cast<double>(group.size())) / 2;
    for (const Port& port : group) {
      const double gap = pitch > roomy_pitch ? 2 * tile_gap : 1;
      row.emplace_back(port, Tile{.name = to_string(port),
                                  .label = to_string(port),
                                  .box = {.x = x + gap / 2, .width = pitch - gap},
                                  .host = true});
      hosts.insert(port.node);
      x += pitch;
    }
    left += slot;
  }
  for (auto& [port, tile] : row) {
    tile.label = hosts.size() == row.size() ? port.node : tile.label;
  }
  return row;
}

/// Adds the plane's rows from the top tier down, and returns the panel's height.
double add_plane(FabricLayout& layout, const Plane& plane, const Box& panel) {
  const double left = panel.x + panel_padding;
  const double inside = panel.width - 2 * panel_padding;
  const double group_slot = inside / std::max(1.0, static_cast<double>(plane.groups.size()));
  const double pitch =
      std::min(longest_label,
               (group_slot - std::max(plane.group_gap(), group_slot / 20)) / plane.largest_group());
  double y = panel.y + panel_title_height + (plane.tiers.size() == 1 ? tile_height : 0);
  for (std::size_t tier = plane.tiers.size(); tier-- > 0;) {
    const NodeNames& names = plane.tiers[tier];
    if (!names.empty()) {
      const double slot = tier == 0 ? group_slot : inside / static_cast<double>(names.size());
      const double width =
          tier == 0 ? pitch * plane.largest_group()
                    : std::min(std::clamp(slot * 0.7, 80.0, full_width / 3), slot - tile_gap);
      y = add_row(layout, switch_row(names, left, slot, width), y) +
          (tier == 0 ? host_cable_length : uplink_length);
    }
  }
  if (!plane.groups.empty()) {
    y = add_row(layout, host_row(plane, left, group_slot, pitch), y);
  }
  return y + panel_padding + 2 - panel.y;
}

}  // namespace

const Tile& FabricLayout::tile_of(const Port& port) const {
  const auto own = tiles.find(port);
  return own != tiles.end() ? own->second : tiles.at({port.node, ""});
}

FabricLayout lay_out(const Fabric& fabric) {
  const PlaneSorter sorter(fabric);
  const std::map<int, Plane> planes = sorter.planes();
  FabricLayout layout{.width = full_width};
  const double half = (full_width - panel_gap) / 2;
  bool in_pairs = planes.size() > 1;
  for (const auto& [number, plane] : planes) {
    layout.width = std::max(layout.width, plane.width_at(tightest_pitch));
    in_pairs = in_pairs && plane.width_at(roomy_pitch) <= half;
  }
  Box panel{.width = in_pairs ? half : layout.width};
  for (const auto& [number, plane] : planes) {
    panel.height = add_plane(layout, plane, panel);
    layout.panels.emplace_back(sorter.mixed() ? "All planes" : "Plane " + plane_name(number),
                               panel);
    layout.height = std::max(layout.height, panel.bottom());
    const bool beside = in_pairs && panel.x == 0;
    panel.x = beside ? half + panel_gap : 0;
    panel.y = beside ? panel.y : layout.height + panel_gap;
  }
  return layout;
}

}  // namespace railyard::html
