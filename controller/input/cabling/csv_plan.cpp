#include <fmt/core.h>

#include "common/text.hpp"
#include "controller/input/cabling/csv_header.hpp"
#include "controller/input/cabling/plan_builder.hpp"
#include "controller/input/document/document.hpp"

namespace railyard {
namespace {

/// Reads the rows of a CSV file (RFC 4180), with any separator.
class Rows {
 public:
  Rows(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  [[nodiscard]] bool at_end() const { return rest_.empty(); }
  /// Returns the number of the line on which the latest row began.
  [[nodiscard]] int line() const { return line_; }
  [[nodiscard]] bool ended_in_quotes() const { return quoted_; }

  Names next() {
    line_ = next_line_;
    Names cells(1);
    while (!rest_.empty()) {
      const char letter = rest_.front();
      rest_.remove_prefix(1);
      next_line_ += letter == '\n' ? 1 : 0;
      if (letter == '"' && quoted_ && rest_.starts_with('"')) {
        cells.back() += letter;
        rest_.remove_prefix(1);
      } else if (letter == '"' && (quoted_ || trim(cells.back()).empty())) {
        quoted_ = !quoted_;
      } else if (quoted_ || (letter != separator_ && letter != '\n')) {
        cells.back() += letter;
      } else if (letter == '\n') {
        break;
      } else {
        cells.emplace_back();
      }
    }
    for (std::string& cell : cells) {
      cell = trim(without_unusual_spaces(cell));
    }
    return cells;
  }

 private:
  std::string_view rest_;
  char separator_;
  bool quoted_ = false;
  int line_ = 0;
  int next_line_ = 1;
};

struct Sheet {
  Rows rows;  ///< The rows below the header.
  Names header;
  CableColumns columns;
};

/// Finds the separator and the header row. A header with node and port columns wins over one with
/// only two columns, which may be a row of titles above the real header.
Sheet find_sheet(const std::string& text, const std::string& file) {
  constexpr int most_title_lines = 100;
  std::optional<Sheet> two_columns;
  for (const char separator : {',', ';', '\t', '|'}) {
    for (Rows rows(text, separator); !rows.at_end() && rows.line() < most_title_lines;) {
      const Names cells = rows.next();
      const auto columns = cable_columns(cells);
      if (columns && columns->ports) {
        return {rows, cells, *columns};
      }
      if (columns && !two_columns && text.find(':') != std::string::npos) {
        two_columns = {rows, cells, *columns};
      }
    }
  }
  if (!two_columns) {
    fail_at({file},
            "no row names the two ends of a cable; give the sheet one column each of node, port, "
            "peer_node and peer_port, or give a DOT, NVIDIA Air, containerlab or fabric file");
  }
  return *two_columns;
}

std::string cell_at(const Names& cells, std::size_t index) {
  const Names blanks{"-", "--", "n/a", "na", "none", "null", "unused", "spare", "tbd"};
  return index < cells.size() && !contains(blanks, lower(cells[index])) ? cells[index] : "";
}

Port end_of(const Names& cells, const CableColumns& columns, std::size_t side) {
  const std::string node = cell_at(cells, columns.nodes.at(side));
  return columns.ports ? Port{node, cell_at(cells, columns.ports->at(side))}
                       : split_port(node).value_or(Port{node, ""});
}

/// Returns true for a row that is blank, a comment, a ruled line, or the header again.
bool is_filler(const Names& cells, const Sheet& sheet) {
  const bool numbered = sheet.header[0].starts_with('#') && sheet.columns.nodes[0] != 0;
  return cells == sheet.header || (cells[0].starts_with('#') && !numbered) ||
         join(cells, "").find_first_not_of("-=: ") == std::string::npos;
}

}  // namespace

void read_csv_plan(const std::string& text, const std::string& file, PlanBuilder& plan) {
  Sheet sheet = find_sheet(text, file);
  const CableColumns& columns = sheet.columns;
  std::vector<int> without_cable;
  std::vector<int> disabled;
  while (!sheet.rows.at_end()) {
    const Names cells = sheet.rows.next();
    const Place place{file, sheet.rows.line()};
    if (sheet.rows.ended_in_quotes()) {
      fail_at(place, "a quotation mark is never closed; close it, or remove it");
    }
    if (is_filler(cells, sheet)) {
      continue;
    }
    const Port a = end_of(cells, columns, 0);
    const Port b = end_of(cells, columns, 1);
    if (a == Port{} || b == Port{}) {
      without_cable.push_back(place.line);
      continue;
    }
    plan.add_cable(a, b, place);
    if (columns.enabled &&
        contains({"false", "no", "0"}, lower(cell_at(cells, *columns.enabled)))) {
      plan.exempt(a);
      disabled.push_back(place.line);
    }
  }
  const auto warn = [&](const std::vector<int>& lines, const char* problem) {
    if (!lines.empty()) {
      plan.warn({file, lines.front()},
                lines.size() == 1 ? problem
                                  : fmt::format("{}; so are {} more", problem, lines.size() - 1));
    }
  };
  warn(without_cable, "this row lacks an end, and is left out");
  warn(disabled, "this cable is not enabled, and is left out");
}

}  // namespace railyard
