// A bar chart that is a column of a table, so that names wrap and pages can break between rows.
#pragma once

#include <optional>

#include "controller/report/html/svg.hpp"

namespace railyard::html {

struct Bar {
  std::optional<double> measured;  ///< Absent if it failed.
  std::optional<double> predicted;
  std::vector<double> runs;  ///< Drawn as a range, if there are several.
};

class BarColumn {
 public:
  /// Of times in seconds, or of slowdowns: those get a logarithmic scale if one dwarfs the rest.
  BarColumn(const std::vector<Bar>& bars, bool slowdowns);

  [[nodiscard]] Markup heading() const;
  [[nodiscard]] Markup cell(const Bar& bar) const;
  [[nodiscard]] Markup legend() const;

 private:
  bool slowdowns_;
  bool predictions_ = false;
  bool ranges_ = false;
  std::vector<double> ticks_;
  Scale scale_;  ///< To percentages of the column's width.
};

}  // namespace railyard::html
