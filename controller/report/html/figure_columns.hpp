// The columns that a run's and a sweep's pages take from the table of figures.
#pragma once

#include "controller/model/result/figures.hpp"
#include "controller/report/html/page.hpp"

namespace railyard::html {

/// A value as a cell shows it. A count of zero is left blank, so that a column of zeros is left
/// out.
inline std::string figure_text(const WorkloadFigure& figure, double value) {
  using enum WorkloadFigure::Unit;
  switch (figure.unit) {
    case seconds:
      return time_text(Seconds{value});
    case bandwidth:
      return fmt::format("{:.1f}", value);
    case share:
      return percent(value);
    case ratio:
      return times(value);
    case count:
      break;
  }
  return value > 0 ? figure.text(value) : "";
}

/// A table's own headings, followed by those of the page's figures, and by "Verdict".
inline std::vector<Heading> with_figure_headings(std::vector<Heading> headings,
                                                 WorkloadFigure::Shown page) {
  for (const WorkloadFigure* figure : plain_columns(page)) {
    headings.push_back({figure->heading, "number"});
  }
  headings.push_back({"Verdict"});
  return headings;
}

}  // namespace railyard::html
