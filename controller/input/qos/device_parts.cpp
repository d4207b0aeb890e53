#include "controller/input/qos/device_parts.hpp"

#include <algorithm>
#include <set>

#include "common/lists.hpp"
#include "controller/input/qos/nvue_forms.hpp"

namespace railyard::qos {
namespace {

void check_part_count(std::size_t count, const Place& place) {
  constexpr std::size_t most_devices = 1000;
  if (count > most_devices) {
    fail_at(place, "the file holds more than {} devices; divide it", most_devices);
  }
}

/// Cuts the text after each top-level JSON value that another follows.
std::vector<DevicePart> json_parts(const Source& source) {
  const std::string_view text = source.text;
  std::vector<DevicePart> parts;
  std::size_t start = text.find_first_of("{[");
  int line = source.lines.front().place.line;
  const auto cut = [&](std::size_t end) {
    const std::string_view piece = text.substr(start, end - start);
    parts.push_back({"", lines_of(piece, source.file, line), piece});
    check_part_count(parts.size(), {source.file, line});
    line += static_cast<int>(std::ranges::count(piece, '\n'));
    start = end;
  };
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = start; at < text.size(); ++at) {
    const char letter = text[at];
    if (in_string || letter == '"') {
      at += letter == '\\' ? 1 : 0;
      in_string = in_string != (letter == '"');
    } else if (letter == '{' || letter == '[') {
      if (depth++ == 0 && at > start) {
        cut(at);
      }
    } else if (letter == '}' || letter == ']') {
      --depth;
    }
  }
  cut(text.size());
  return parts;
}

bool is_comment(const Line& line) {
  return line.text.starts_with('!') || line.text.starts_with('#');
}

/// Returns the kind of a line that a device prints once, at the top of its configuration. Two
/// different "show" commands print different banners, since they may show parts of one
/// configuration.
std::string banner_of(const Line& line) {
  if (line.starts_any({"!Command:", "! Command:"})) {
    return "command " + lower(line.text);
  }
  if (line.starts_any({"! device:", "## Running database", "## Last", "- header:"})) {
    return line.keyword(1);
  }
  if (line.indent == 0 && line.starts_any({"system {", "groups {"})) {
    return line.keyword(0);
  }
  const std::size_t version = line.starts("set version") ? 2 : line.starts("version") ? 1 : 0;
  return version > 0 && line.word(version).find('.') != std::string::npos ? "version" : "";
}

/// A command that sets the host name.
struct Naming {
  std::string host;
  std::size_t first = 0;  ///< The index of the command, or of the top of the block that holds it.
};

/// Looks at the last of the lines.
std::optional<Naming> naming_in(const std::vector<Line>& lines) {
  const Line& line = lines.back();
  Naming naming{line.words.back(), lines.size() - 1};
  std::erase_if(naming.host, [](char letter) { return letter == ';' || letter == '"'; });
  if ((line.starts_any({"hostname", "switchname"}) && line.words.size() == 2) ||
      (line.starts("set system host-name") && line.words.size() == 4) ||
      (is_nvue_command(line) && line.from(line.find("nv")).starts("nv set system hostname"))) {
    return naming;
  }
  if (!line.starts_any({"host-name", "hostname:"})) {
    return std::nullopt;
  }
  // In a tree, the name must stand directly under "system", and not in a group of Junos.
  Names path;
  for (std::size_t i = naming.first; i-- > 0 && lines[naming.first].indent > 0;) {
    if (lines[i].indent < lines[naming.first].indent && !is_comment(lines[i])) {
      path.push_back(lines[i].keyword(0));
      naming.first = i;
    }
  }
  return path == Names{"system"} || (!path.empty() && path[0] == "system:") ? std::optional(naming)
                                                                            : std::nullopt;
}

/// NVUE and Junos print their commands sorted by the word after "set".
std::string topic_of(const Line& line) {
  return line.starts("set") || is_nvue_command(line) ? line.keyword(line.find("set") + 1)
                                                     : line.text;
}

class PartFinder {
 public:
  explicit PartFinder(bool is_yaml) : is_yaml_(is_yaml) {}

  void add(const Line& line) {
    if (!line.host.empty()) {
      follow_prompt(line.host);
    }
    const std::string banner = banner_of(line);
    // NX-OS prints its version after the banner of each "show" command.
    const bool repeats = part().banners.contains(banner) &&
                         (banner != "version" || !part().banners.contains("command"));
    if (repeats || (is_yaml_ && line.text == "---")) {
      begin_part(part().lines.size());
    }
    if (!banner.empty()) {
      part().banners.insert({banner, split(banner, ' ').front()});
    }
    part().lines.push_back(line);
    if (const auto naming = naming_in(part().lines)) {
      follow_naming(*naming, line);
    }
    check_part_count(parts_.size(), line.place);
  }

  std::vector<DevicePart> take() {
    return transformed(parts_, [](Part& each) {
      return DevicePart{each.naming ? each.naming->host : each.prompt, std::move(each.lines)};
    });
  }

 private:
  struct Part {
    std::string prompt;  ///< The host that the part's prompts name.
    std::optional<Naming> naming;
    std::set<std::string> banners;
    std::vector<Line> lines;

    [[nodiscard]] bool is_named(const std::string& host) const {
      return naming && lower(naming->host + ".").starts_with(lower(host) + ".");
    }
  };

  Part& part() { return parts_[current_]; }

  /// Moves the current part's lines from the index `first` on into a new part.
  void begin_part(std::size_t first) {
    std::vector<Line>& lines = part().lines;
    Part next{.prompt = part().prompt,
              .lines = {lines.begin() + static_cast<std::ptrdiff_t>(first), lines.end()}};
    lines.resize(first);
    current_ = parts_.size();
    parts_.push_back(std::move(next));
  }

  void follow_prompt(const std::string& host) {
    if (host != part().prompt && !part().is_named(host) &&
        (!part().prompt.empty() || part().naming)) {
      const auto known = std::find_if(parts_.rbegin(), parts_.rend(), [&](const Part& each) {
        return each.prompt == host || each.is_named(host);
      });
      if (known == parts_.rend()) {
        begin_part(part().lines.size());
      } else {
        current_ = parts_.rend() - known - 1;
      }
    }
    part().prompt = host;
  }

  /// A name that is typed at a prompt renames the device. Otherwise, it is another device's.
  void follow_naming(Naming naming, const Line& line) {
    if (part().naming && part().naming->host == naming.host) {
      return;
    }
    if (part().naming && line.host.empty()) {
      const std::size_t first = start_of_device(naming, line);
      begin_part(first);
      naming.first -= first;
    } else if (line.host.empty() && follows_nameless_device(line)) {
      begin_part(naming.first);
      naming.first = 0;
    }
    part().naming = naming;
  }

  /// A configuration in Cisco's style has its name above its interfaces. Onyx's has it below them,
  /// but indents it.
  bool follows_nameless_device(const Line& line) {
    return line.starts_any({"hostname", "switchname"}) && line.indent == 0 &&
           std::ranges::any_of(part().lines, [](const Line& each) {
             return each.starts("interface") && each.words.size() == 2;
           });
  }

  /// Most configurations begin with the host name, but NVUE's has it near the end. The next device
  /// then begins where the commands return to a topic that came before the first name.
  std::size_t start_of_device(const Naming& next, const Line& line) {
    const std::vector<Line>& lines = part().lines;
    const std::size_t earlier = part().naming->first;
    std::set<std::string> topics;
    bool name_is_late = false;
    for (std::size_t i = 0; i < earlier; ++i) {
      if (!is_comment(lines[i]) && lines[i].host.empty()) {
        topics.insert(topic_of(lines[i]));
        name_is_late |= configures_ports(lines[i]);
      }
    }
    if (!name_is_late) {
      return next.first;
    }
    topics.erase(topic_of(lines[earlier]));
    for (std::size_t i = earlier + 1; i <= next.first; ++i) {
      if (topics.contains(topic_of(lines[i]))) {
        return i;
      }
    }
    fail_at(line.place,
            "this names a second device, {}, and it is unclear where its settings begin; give "
            "each device its own file",
            in_quotes(next.host));
  }

  bool is_yaml_;
  std::vector<Part> parts_{1};
  std::size_t current_ = 0;
};

/// Finds a second device that has the first one's name, or none. Its configuration begins with the
/// same line, and repeats most of the others, which a change that is appended does not.
std::optional<std::size_t> find_repetition(const std::vector<Line>& lines) {
  constexpr std::size_t least_lines = 4;
  constexpr double least_share = 2.0 / 3;
  const auto first = std::ranges::find_if_not(lines, is_comment);
  // A session repeats its commands and their output on one device.
  if (first == lines.end() || !first->host.empty() || first->starts_any({"interface", "enable"}) ||
      first->keyword(0).starts_with("conf") ||
      first->text.find_first_of(":$+") != std::string::npos) {
    return std::nullopt;
  }
  const auto again = std::ranges::find(first + 1, lines.end(), first->text, &Line::text);
  std::set<std::string_view> missing;
  for (auto line = first; line != again; ++line) {
    missing.insert(line->text);
  }
  const std::size_t count = missing.size();
  std::for_each(again, lines.end(), [&](const Line& line) { missing.erase(line.text); });
  const bool repeats = count >= least_lines && static_cast<double>(count - missing.size()) >=
                                                   least_share * static_cast<double>(count);
  return repeats ? std::optional<std::size_t>(again - lines.begin()) : std::nullopt;
}

}  // namespace

std::vector<DevicePart> device_parts(const Source& source) {
  if (source.starts_like_json()) {
    return json_parts(source);
  }
  PartFinder finder(is_nvue_tree(source));
  for (const Line& line : source.lines) {
    finder.add(line);
  }
  std::vector<std::size_t> line_starts{0};
  for (std::size_t at = 0; (at = source.text.find('\n', at)) != std::string::npos;) {
    line_starts.push_back(++at);
  }
  line_starts.push_back(source.text.size());
  std::vector<DevicePart> parts;
  for (DevicePart& part : finder.take()) {
    while (!part.lines.empty()) {
      const auto end =
          part.lines.begin() +
          static_cast<std::ptrdiff_t>(find_repetition(part.lines).value_or(part.lines.size()));
      const std::size_t from = line_starts.at(part.lines.front().place.line - 1);
      const std::size_t to = line_starts.at((end - 1)->place.line);
      parts.push_back({part.host,
                       {part.lines.begin(), end},
                       std::string_view(source.text).substr(from, to - from)});
      check_part_count(parts.size(), part.lines.front().place);
      part.lines.erase(part.lines.begin(), end);
    }
  }
  return parts;
}

}  // namespace railyard::qos
