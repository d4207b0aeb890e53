#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <iomanip>

#include "controller/experiment/sweep/grid.hpp"
#include "controller/input/cabling/cabling_files.hpp"
#include "controller/input/document/document.hpp"
#include "controller/input/document/shell_syntax.hpp"
#include "controller/input/nccl/line_reader.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/temp_dir.hpp"
#include "tests/unit/properties/holds.hpp"

namespace railyard {
namespace {

/// Rich in the characters that some format gives a meaning.
std::string draw_awkward_text() {
  std::string text;
  for (int length = draw(0, 8); length > 0; --length) {
    text += draw_from({"a", "7", " ", ",", ";", "|", "\"", "'", "\\", "#", "[", "}", ".", "é"});
  }
  return text;
}

TEST(ParserProperties, LineEndsAndAMarkNeverChangeTheLines) {
  const TempDir folder;
  expect_property([&] {
    std::string clean;
    std::string saved = draw_from({"", "\xef\xbb\xbf"});
    for (int count = draw(1, 6); count > 0; --count) {
      // Some lines end near the edge of the log reader's block.
      const std::string line = draw_awkward_text() + std::string(draw(0, 3) == 0 ? 65'520 : 1, 'x');
      clean += line + "\n";
      saved += line + draw_from({"\n", "\r\n", "\r"});
    }
    LineReader reader(folder.write("log", saved));
    std::string streamed;
    while (const auto line = reader.next()) {
      streamed.append(*line) += '\n';
    }
    return clean_text(saved, "f") == clean && streamed == clean ? "" : in_quotes(saved);
  });
}

TEST(ParserProperties, QuotedWordsComeBackAsTheyWere) {
  expect_property([] {
    Names words(draw(0, 4));
    std::string command;
    for (std::string& word : words) {
      word = draw_awkward_text();
      command += (std::ostringstream() << std::quoted(word) << draw_from({" ", "\t", "\n"})).str();
    }
    return split_command(command, {}) == words ? "" : command;
  });
}

TEST(ParserProperties, ASheetKeepsItsCellsWithAnySeparatorTitleAndBlankRows) {
  const TempDir folder;
  expect_property([&] {
    const std::string separator = draw_from({",", ";", "\t", "|"});
    const std::string end = draw_from({"\n", "\r\n"});
    const std::string blank_row = draw_from({"", end, separator + separator + end});
    std::string sheet = draw_from({"", "\xef\xbb\xbf"}) + draw_from({"", "Hall 2, row 4" + end});
    sheet += blank_row + in_any_case(join({"node", "port", "peer node", "peer port"}, separator));
    Names written;
    for (int row = draw(1, 4); row > 0; --row) {
      Names cells;
      for (int column = 0; column < 4; ++column) {
        written.push_back(fmt::format("n{}{}{}x", row, column, draw_awkward_text()));
        cells.push_back((std::ostringstream() << std::quoted(written.back(), '"', '"')).str());
      }
      sheet.append(end).append(blank_row) += join(cells, separator);
    }
    Names read;
    for (const Cable& cable : read_cabling_plan(folder.write("plan.csv", sheet)).cables) {
      read.insert(read.end(), {cable.a.node, cable.a.name, cable.b.node, cable.b.name});
    }
    return read == written ? "" : sheet;
  });
}

TEST(ParserProperties, TheDepthOfJsonIsCountedOutsideItsStrings) {
  expect_property([] {
    const int depth = draw(max_nesting - 2, max_nesting + 2);
    std::string text = "0";
    for (int level = 0; level < depth; ++level) {
      const std::string awkward = nlohmann::json(draw_awkward_text()).dump();
      text = draw(0, 1) == 0 ? fmt::format("[{},{}]", awkward, text)
                             : fmt::format("{{{}:{}}}", awkward, text);
    }
    const bool refused = refusal([&] { check_json_limits(text, 1000); }).starts_with("the JSON");
    return refused == (depth > max_nesting) ? "" : text;
  });
}

TEST(ParserProperties, ARangeOfTenthsHasEveryStepAndBothEnds) {
  expect_property([] {
    const int from = draw(0, 50);
    const int step = draw(1, 9);
    Names values;
    for (int i = 0, count = draw(1, 30); i < count; ++i) {
      values.push_back(fmt::format("{:g}", (from + i * step) / 10.0));
    }
    const std::string text = fmt::format("k={}..{}:0.{}", values.front(), values.back(), step);
    return parse_axis(text).values == values ? "" : text;
  });
}

}  // namespace
}  // namespace railyard
