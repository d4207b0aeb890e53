#include "common/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <limits>
#include <numeric>
#include <utility>

namespace railyard {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const auto first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) {
    return text.substr(0, 0);
  }
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return result;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  while (!text.empty()) {
    const auto length = std::min(text.find(separator), text.size());
    if (length > 0) {
      pieces.emplace_back(text.substr(0, length));
    }
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  return pieces;
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  std::string result;
  for (const auto& piece : pieces) {
    if (&piece != &pieces.front()) {
      result += separator;
    }
    result += piece;
  }
  return result;
}

bool contains(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

std::string replace_each(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (auto at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)) += to;
    text.remove_prefix(at + from.size());
  }
  result += text;
  return result;
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 120;
  std::string shown;
  for (const char letter : text.substr(0, longest)) {
    const auto code = static_cast<unsigned char>(letter);
    shown += code < ' ' || code == 0x7f ? fmt::format("\\x{:02x}", code) : std::string{letter};
  }
  return fmt::format("\"{}{}\"", shown, text.size() > longest ? "..." : "");
}

std::string counted(std::size_t count, std::string_view one, std::string_view several) {
  return count == 1 || several.empty() ? fmt::format("{} {}{}", count, one, count == 1 ? "" : "s")
                                       : fmt::format("{} {}", count, several);
}

std::string last_lines(std::string_view text, std::size_t count) {
  auto lines = split(trim(text), '\n');
  if (lines.size() > count) {
    lines.erase(lines.begin(), lines.end() - static_cast<std::ptrdiff_t>(count));
  }
  return join(lines, "\n");
}

std::string nearest_name(std::string_view name, const std::vector<std::string>& valid) {
  constexpr std::size_t longest_compared = 256;
  const std::string wanted = lower(name.substr(0, longest_compared));
  std::string nearest;
  auto fewest = std::numeric_limits<std::size_t>::max();
  for (const auto& candidate : valid) {
    if (const auto edits = edit_distance(wanted, lower(candidate)); edits < fewest) {
      fewest = edits;
      nearest = candidate;
    }
  }
  return nearest;
}

std::string suggest(std::string_view name, const std::vector<std::string>& valid) {
  constexpr std::size_t longest_list = 10;
  if (valid.empty()) {
    return "there is none to choose from";
  }
  std::string advice = fmt::format("did you mean \"{}\"?", nearest_name(name, valid));
  if (valid.size() > 1 && valid.size() <= longest_list) {
    advice += fmt::format(" (choose from {})", join(valid, ", "));
  }
  return advice;
}

std::uint64_t stable_hash(std::string_view text) {
  // FNV-1a, then a multiply-shift round so that names which differ in one letter spread out.
  std::uint64_t hash = 0xcbf29ce484222325U;
  for (const char letter : text) {
    hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3U;
  }
  hash = (hash ^ (hash >> 32U)) * 0x9e3779b97f4a7c15U;
  return hash ^ (hash >> 29U);
}

}  // namespace railyard
