#include "controller/input/qos/lines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/lists.hpp"
#include "common/numbers.hpp"
#include "common/text.hpp"

namespace railyard::qos {
namespace {

bool same_word(std::string_view a, std::string_view b) {
  return std::ranges::equal(
      a, b, [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
}

std::optional<int> named_dscp(const std::string& name) {
  const auto digit = [&](std::size_t index) { return name[index] - '0'; };
  if (name.size() == 3 && name.starts_with("cs") && digit(2) >= 0 && digit(2) <= 7) {
    return digit(2) * 8;
  }
  if (name.size() == 4 && name.starts_with("af") && digit(2) >= 1 && digit(2) <= 4 &&
      digit(3) >= 1 && digit(3) <= 3) {
    return digit(2) * 8 + digit(3) * 2;
  }
  if (name == "default" || name == "be") {
    return 0;
  }
  return name == "ef" ? std::optional(46) : std::nullopt;
}

int to_bounded(const Line& line, const std::string& word, std::string_view what, int most) {
  auto number = to_number<int>(word);
  if (!number && most == dscp_count - 1) {
    number = named_dscp(lower(word));
  }
  if (!number || *number < 0 || *number > most) {
    line.fail("{} must be a number from 0 to {}, not {}", what, most,
              word.empty() ? "nothing" : in_quotes(word));
  }
  return *number;
}

/// Removes the colour codes and pagers' prompts that a terminal leaves in copied text.
std::string without_terminal_codes(std::string_view text) {
  std::string line;
  while (!text.empty()) {
    if (text.starts_with("\x1b[")) {
      text.remove_prefix(std::min(text.find_first_not_of("0123456789;?", 2), text.size() - 1) + 1);
    } else if (text.starts_with("--More--")) {
      text.remove_prefix(8);
    } else {
      line += static_cast<unsigned char>(text[0]) < ' ' ? ' ' : text[0];
      text.remove_prefix(1);
    }
  }
  return line;
}

/// Returns the host that a prompt such as "admin@leaf1:~" or "[root@gpu1" names, or nothing if the
/// text cannot be a prompt's beginning.
std::optional<std::string> prompt_host(std::string_view text) {
  constexpr std::string_view letters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.";
  const std::size_t at = text.find('@');
  text.remove_prefix(at == std::string_view::npos ? 0 : at + 1);
  const std::size_t end = std::min(text.find_first_not_of(letters), text.size());
  const bool ends_well = end == text.size() || (at != std::string_view::npos && text[end] == ':');
  return end > 0 && ends_well ? std::optional(std::string(text.substr(0, end))) : std::nullopt;
}

/// Returns the length of the prompt that the text begins with, or 0, and stores its host's name.
/// The forms are "leaf1(config-if)#", "leaf1 [standalone: master] (config) #", "leaf1#",
/// "admin@leaf1>", "root@gpu1:~#" and "[root@gpu1 tmp]$".
std::size_t find_prompt(std::string_view text, std::string& host) {
  const std::size_t mark = text.find_first_of("#>$", 1);
  if (mark == std::string_view::npos) {
    return 0;
  }
  const std::string_view prompt = trim(text.substr(0, mark));
  const std::string_view first = prompt.substr(0, prompt.find_first_of(" ("));
  const std::string_view rest = trim(prompt.substr(first.size()));
  const bool configures = text[mark] == '#' && prompt.ends_with(')') &&
                          (rest.starts_with("(conf") ||
                           (rest.starts_with('[') && rest.find("(conf") != std::string_view::npos));
  const bool has_user = first.find('@') != std::string_view::npos;
  const bool bracketed = (has_user ? first : rest).starts_with('[') && prompt.ends_with(']');
  // A number after "#", as in "APP#0", is no command.
  const bool plain = rest.empty() && text[mark - 1] != ' ' && (has_user || text[mark] != '$') &&
                     text.find_first_of("0123456789", mark) != mark + 1;
  const auto name = prompt_host(first);
  if (!configures && !(name && (bracketed || plain))) {
    return 0;
  }
  host = name.value_or("");
  return mark + 1;
}

}  // namespace

Line Line::from(std::size_t count) const {
  const auto first = words.begin() + static_cast<std::ptrdiff_t>(std::min(count, words.size()));
  return {place, indent, text, {first, words.end()}, host};
}

const std::string& Line::word(std::size_t index) const {
  static const std::string none;
  return index < words.size() ? words[index] : none;
}

std::string Line::keyword(std::size_t index) const { return lower(word(index)); }

bool Line::starts(std::string_view phrase) const {
  for (std::size_t index = 0; !phrase.empty(); ++index) {
    const std::string_view first = phrase.substr(0, phrase.find(' '));
    if (!same_word(first, word(index))) {
      return false;
    }
    phrase.remove_prefix(std::min(first.size() + 1, phrase.size()));
  }
  return true;
}

bool Line::starts_any(std::initializer_list<std::string_view> phrases) const {
  return std::ranges::any_of(phrases, [&](std::string_view phrase) { return starts(phrase); });
}

std::size_t Line::find(std::string_view word) const {
  return std::ranges::find_if(words, [&](const auto& each) { return same_word(each, word); }) -
         words.begin();
}

int Line::number(std::size_t index, std::string_view what, int most) const {
  return to_bounded(*this, word(index), what, most);
}

int Line::number_after(std::string_view key, int most) const {
  return number(find(key) + 1, key, most);
}

double Line::real(std::size_t index, std::string_view what) const {
  const auto value = to_number<double>(word(index));
  if (!value || !std::isfinite(*value) || *value < 0 || *value >= 1e10) {
    fail(fmt::format("{} must be a number, not {}", what,
                     word(index).empty() ? "nothing" : in_quotes(word(index))));
  }
  return *value;
}

std::vector<int> Line::numbers(std::size_t first, std::size_t end, std::string_view what,
                               int most) const {
  std::vector<int> all;
  for (std::size_t index = first; index < end; ++index) {
    for (const auto& piece : split(word(index), ',')) {
      const auto dash = piece.find('-', 1);
      const int low = to_bounded(*this, piece.substr(0, dash), what, most);
      const int high =
          dash == std::string::npos ? low : to_bounded(*this, piece.substr(dash + 1), what, most);
      if (high < low) {
        fail(fmt::format("the range {} runs backwards", in_quotes(piece)));
      }
      for (int number = low; number <= high; ++number) {
        all.push_back(number);
      }
    }
  }
  return all.empty() ? std::vector{to_bounded(*this, "", what, most)} : all;
}

Bytes Line::size_after(std::string_view key, BitRate rate) const {
  const double per_second = rate.bits_per_second / 8;
  // Segments and packets are buffer cells. Their size depends on the chip, and 208 bytes is
  // assumed.
  const std::map<std::string, double> units{
      {"kbytes", 1024},         {"mbytes", 1024 * 1024},
      {"segments", 208},        {"packets", 208},
      {"us", per_second / 1e6}, {"microseconds", per_second / 1e6},
      {"ms", per_second / 1e3}, {"milliseconds", per_second / 1e3}};
  const std::size_t index = find(key) + 1;
  const double unit = value_or(units, keyword(index + 1), 1);
  return {static_cast<std::uint64_t>(std::min(1e15, real(index, key) * unit))};
}

void Line::fail(std::string_view problem) const {
  fail_at(place, "{}, in {}; correct the line", problem, in_quotes(text));
}

Line make_line(const Place& place, std::string_view text) {
  const std::string spaced = without_terminal_codes(without_no_break_spaces(text));
  Line line{place, spaced.find_first_not_of(' '), "", split(spaced, ' ')};
  const std::string_view shown = trim(spaced);
  if (const std::size_t end = find_prompt(shown, line.host); end > 0) {
    line.words = split(shown.substr(end), ' ');
    line.indent = 0;
  }
  line.text = join(line.words, " ");
  return line;
}

std::vector<Line> lines_of(std::string_view text, const std::string& file, int first) {
  constexpr std::ptrdiff_t max_lines = 1'000'000;
  if (std::ranges::count(text, '\n') > max_lines) {
    fail_at({file}, "the file has more than {} lines; check that it is the right one", max_lines);
  }
  std::vector<Line> lines;
  for (int number = first; !text.empty(); ++number) {
    std::string_view whole = take_line(text);
    // `cat` joins two files' lines if the first file does not end in a newline.
    for (const std::string_view joint :
         {"}system {", "}groups {", "}version ", "}## ", "end!", "endhostname "}) {
      if (whole.starts_with(joint)) {
        const std::size_t end = joint.starts_with('}') ? 1 : 3;
        lines.push_back(make_line({file, number}, whole.substr(0, end)));
        whole.remove_prefix(end);
      }
    }
    if (Line line = make_line({file, number}, whole); !line.words.empty()) {
      lines.push_back(std::move(line));
    }
  }
  return lines;
}

Line split_at(Line line, std::string_view marks) {
  std::string text = line.text;
  std::ranges::replace_if(
      text, [&](char letter) { return marks.find(letter) != std::string_view::npos; }, ' ');
  line.words = split(text, ' ');
  return line;
}

bool is_negation(const Line& line) {
  return line.words.size() > 1 && line.starts_any({"no", "default"});
}

bool concerns_qos(const Line& line) {
  if (line.starts_any({"description", "remark", "name", "alias", "hostname"})) {
    return false;
  }
  return std::ranges::any_of(std::array{"qos",
                                        "priority-flow-control",
                                        "pfc",
                                        "flowcontrol",
                                        "dcbx",
                                        "ecn",
                                        "wred",
                                        "random-detect",
                                        "shape",
                                        "service-policy",
                                        "service-profile",
                                        "mmu",
                                        "buffer",
                                        "headroom",
                                        "queue-monitor",
                                        "qos-map",
                                        "scheduler-policy",
                                        "wred-policy",
                                        "mc-tx-queue",
                                        "traffic-policy",
                                        "queuing"},
                             [&](const char* word) { return line.has(word); });
}

bool configures_ports(const Line& line) {
  return concerns_qos(line) || line.has("interface") || line.has("interfaces") ||
         line.has("class-of-service") || line.starts_any({"qos:", "interface:"});
}

void skip(Device& device, const Line& line) { device.skip(line.place.line, line.text); }

std::optional<BitRate> port_speed(std::string_view word) {
  const std::string digits(word.substr(0, word.find_first_not_of("0123456789")));
  const auto number = to_number<int>(digits);
  if (!number || *number == 0 || *number > 10'000'000) {
    return std::nullopt;
  }
  return (lower(word.substr(digits.size())).starts_with('g') ? 1_Gbps : 1_Mbps) * *number;
}

Wred checked_wred(const Place& place, Wred wred) {
  if (wred.kmax < wred.kmin) {
    fail_at(place, "the ECN minimum, {}, is above the maximum, {}; correct one", wred.kmin,
            wred.kmax);
  }
  return wred;
}

Wred relative_wred(const Place& place, int least_percent, int most_percent, double pmax,
                   Device& device) {
  // This is a round number of the usual order. It is not measured, and is no vendor's value.
  constexpr Bytes assumed_queue{1'000'000};
  device.assume(
      fmt::format("ECN thresholds that are percentages count a queue's buffer as {} bytes",
                  assumed_queue.count));
  return checked_wred(place, {{assumed_queue.count / 100 * least_percent},
                              {assumed_queue.count / 100 * most_percent},
                              pmax});
}

}  // namespace railyard::qos
