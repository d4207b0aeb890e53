#include "controller/lab/agent/nodes/refused_lines.hpp"

#include <algorithm>
#include <map>

#include "common/numbers.hpp"
#include "common/text.hpp"

namespace railyard {
namespace {

using Reasons = std::map<int, std::string>;

constexpr std::string_view group_failure = "% Configuration failed";

std::string as_reason(const Names& lines) {
  Names parts;
  for (const std::string& line : lines) {
    parts.emplace_back(trim(std::string_view(line).substr(line.starts_with('%') ? 1 : 0)));
  }
  return join(parts, "; ");
}

/// vtysh reports its own refusals as "line 7: % Unknown command[4]: TEXT". For a daemon's refusal,
/// it prints the daemon's reason, and then "line 7: Failure to communicate[13] to bgpd, line:
/// TEXT".
void read_loading(std::string_view output, Reasons& reasons) {
  Names said;
  while (!output.empty()) {
    const std::string_view line = trim(take_line(output));
    const auto colon = line.find(": ");
    const auto number = line.starts_with("line ") && colon != std::string_view::npos
                            ? to_number<int>(line.substr(5, colon - 5))
                            : std::nullopt;
    if (number) {
      const std::string_view complaint = line.substr(colon + 2);
      const bool is_a_daemons = !complaint.starts_with('%');
      const std::string own(complaint.substr(0, complaint.find_first_of("[:")));
      reasons.try_emplace(*number, !is_a_daemons  ? as_reason({own})
                                   : said.empty() ? "it gave no reason"
                                                  : as_reason(said));
    }
    // A list of grouped lines, and the remark on a route map that is defined further down, are
    // about other lines.
    if (number || line.empty() || line.starts_with("- ")) {
      said.clear();
    } else if (!line.starts_with("The route-map ")) {
      said.emplace_back(line);
    }
  }
}

/// The transcript has a prompt for each line of the file, after the one for `configure terminal`.
void read_typing(std::string_view transcript, const Names& lines, Reasons& reasons) {
  int number = 0;
  bool has_failed = false;
  while (!transcript.empty()) {
    const std::string_view line = trim(take_line(transcript));
    if (const auto prompt = line.find(")#");
        prompt != std::string_view::npos && line.find("(config") < prompt) {
      const auto from = lines.begin() + std::min<std::ptrdiff_t>(number, std::ssize(lines));
      const auto echoed = std::find(from, lines.end(), trim(line.substr(prompt + 2)));
      // The echo of a long line is broken up, and is then taken for the next line.
      number = echoed == lines.end() ? number + 1 : static_cast<int>(echoed - lines.begin()) + 1;
      has_failed = false;
    } else if (line.starts_with(group_failure)) {
      has_failed = reasons.try_emplace(number).second;
    } else if (has_failed && !line.empty() && !line.starts_with("Error type")) {
      reasons[number] += (reasons[number].empty() ? "" : "; ") + std::string(line);
    }
  }
}

}  // namespace

std::vector<RefusedLine> refused_lines(std::string_view config, std::string_view loaded,
                                       std::string_view typed) {
  Names lines;
  while (!config.empty()) {
    lines.emplace_back(trim(take_line(config)));
  }
  Reasons reasons;
  read_loading(loaded, reasons);
  read_typing(typed, lines, reasons);
  std::vector<RefusedLine> refused;
  for (const auto& [number, reason] : reasons) {
    const bool is_in_file = number >= 1 && number <= std::ssize(lines);
    refused.push_back({is_in_file ? number : 0, is_in_file ? lines[number - 1] : "",
                       reason.empty() ? "it gave no reason" : reason});
  }
  if (const auto failure = loaded.find(group_failure);
      failure != std::string_view::npos && refused.empty()) {
    constexpr std::size_t most_quoted = 4;
    Names quoted = split(loaded.substr(failure), '\n');
    quoted.resize(std::min(quoted.size(), most_quoted));
    refused.push_back({.reason = as_reason(quoted)});
  }
  return refused;
}

}  // namespace railyard
