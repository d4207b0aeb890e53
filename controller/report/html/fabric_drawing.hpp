// A fabric by plane, with shaded cables, and with faults and findings marked.
#pragma once

#include <set>

#include "controller/model/fabric/fabric.hpp"
#include "controller/report/html/svg.hpp"

namespace railyard::html {

struct DrawnCable {
  Port a;
  Port b;
  int shade = 0;
  bool broken = false;  ///< Dashed, whatever its shade.
  std::string tooltip;
};

/// A fault is a lettered diamond on a band. A finding is a numbered disc, and an outline.
struct Mark {
  bool is_fault = false;
  std::size_t index = 0;
  std::set<Port> ports;  ///< Each stands for the cable in it.
  std::set<std::string> switches;

  [[nodiscard]] bool covers(const Port& a, const Port& b) const {
    return ports.contains(a) || ports.contains(b);
  }
};

/// The cables may differ from the plan's, but end at its ports.
Markup draw_fabric(const Fabric& fabric, const std::vector<DrawnCable>& cables,
                   const std::vector<Mark>& marks);

/// The mark's sign, to stand in a line of text.
Markup mark_sign(const Mark& mark);
Markup cable_legend(int shade, bool broken, std::string_view meaning);
Markup marks_legend(const std::vector<Mark>& marks);

}  // namespace railyard::html
