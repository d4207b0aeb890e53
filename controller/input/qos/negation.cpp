#include "controller/input/qos/negation.hpp"

#include <algorithm>
#include <array>

#include "common/lists.hpp"
#include "common/numbers.hpp"

namespace railyard::qos {
namespace {

/// The settings that have one value, which a negation may leave out or get wrong.
constexpr std::array single_settings{"mtu",
                                     "speed",
                                     "channel-group",
                                     "pause",
                                     "bandwidth percent",
                                     "bandwidth remaining percent",
                                     "priority level",
                                     "random-detect minimum-threshold",
                                     "random-detect ecn minimum-threshold",
                                     "priority-flow-control mode",
                                     "priority-flow-control watch-dog-interval",
                                     "priority-flow-control watch-dog interval",
                                     "priority-flow-control watch-dog shutdown-multiplier",
                                     "priority-flow-control pause watchdog default timeout",
                                     "priority-flow-control pause watchdog default recovery-time",
                                     "priority-flow-control pause watchdog port timer",
                                     "qos trust",
                                     "qos cos",
                                     "qos dscp",
                                     "set qos-group",
                                     "set traffic-class",
                                     "type",
                                     "weight",
                                     "green",
                                     "ecn"};

/// The commands in which a list of numbers follows these words.
constexpr std::array list_settings{"match dscp",
                                   "match ip dscp",
                                   "match cos",
                                   "match precedence",
                                   "qos map dscp",
                                   "qos map cos",
                                   "qos map traffic-class",
                                   "priority-flow-control priority",
                                   "dscp",
                                   "dot1p",
                                   "traffic-class"};

/// A line that attaches a named object. A port has one object in each slot.
struct Attachment {
  std::string slot;
  std::string name;
};

std::optional<Attachment> attachment_of(const Line& line) {
  if (line.starts_any({"service-profile", "scheduler-policy"})) {
    return Attachment{line.keyword(0), line.word(1)};
  }
  if (line.starts("qos-map")) {
    return Attachment{line.keyword(1), line.word(2)};
  }
  if (line.starts("queue") && line.keyword(2) == "wred-policy") {
    return Attachment{"queue " + line.word(1), line.word(3)};
  }
  if (!line.starts("service-policy")) {
    return std::nullopt;
  }
  const bool has_type = line.keyword(1) == "type";
  const std::size_t next = has_type ? 3 : 1;
  const bool directed = contains({"input", "output"}, line.keyword(next));
  return Attachment{(has_type ? line.keyword(2) : "qos") + (directed ? line.keyword(next) : ""),
                    line.word(directed ? next + 1 : next)};
}

/// Names the block that the line opens, or returns an empty name.
std::string block_opened_by(const Line& line) {
  if (line.starts("class")) {
    return "class " + line.words.back();
  }
  const bool is_queue = line.starts_any({"tx-queue", "uc-tx-queue", "mc-tx-queue", "queue"});
  return is_queue && line.words.size() == 2 ? lower(join(line.words, " ")) : "";
}

/// Indentation may be lost, so it is the command that tells a queue's settings from its port's.
bool belongs_in(const std::string& block, const Line& line) {
  return block.starts_with("class ") ||
         line.starts_any({"priority", "bandwidth", "random-detect", "shape", "type", "weight"});
}

struct NumberList {
  std::vector<int> numbers;
  Names rest;  ///< The words after the list.
};

std::optional<NumberList> list_in(const Line& line, std::string_view key) {
  const std::size_t first = split(key, ' ').size();
  const bool of_dscps = key.ends_with("dscp");
  if (!line.starts(key) || line.words.size() == first ||
      (!of_dscps && line.word(first).find_first_of("0123456789") != 0)) {
    return std::nullopt;
  }
  std::size_t end = first + 1;
  while (end < line.words.size() &&
         !contains({"to", "traffic-class", "queue", "priority-group", "no-drop", "drop", "ecn"},
                   line.keyword(end)) &&
         (of_dscps || line.word(end).find_first_of("0123456789") == 0)) {
    ++end;
  }
  return NumberList{line.numbers(first, end, of_dscps ? "a DSCP" : "a member of the list",
                                 of_dscps ? dscp_count - 1 : class_count - 1),
                    {line.words.begin() + static_cast<std::ptrdiff_t>(end), line.words.end()}};
}

/// Takes the command's numbers out of an earlier line's list. Returns false if it had none of them.
bool remove_members(const Line& command, std::string_view key, Line& earlier) {
  const auto removed = list_in(command, key);
  auto list = list_in(earlier, key);
  if (!list) {
    return false;
  }
  // The words after the list say which map it is, as in "to tx-queue".
  const bool same_map = removed->rest.size() < 2 || list->rest.size() < 2 ||
                        lower(removed->rest[0]) != "to" ||
                        lower(removed->rest[1]) == lower(list->rest[1]);
  if (!same_map || std::erase_if(list->numbers, [&](int number) {
                     return std::ranges::count(removed->numbers, number) > 0;
                   }) == 0) {
    return false;
  }
  earlier.words.clear();
  if (!list->numbers.empty()) {
    earlier.words = split(key, ' ');
    earlier.words.push_back(
        join(transformed(list->numbers, [](int number) { return std::to_string(number); }), ","));
    append(earlier.words, list->rest);
  }
  return true;
}

/// Applies the negation of `command` to an earlier line, which loses its words if nothing is left
/// of it. Returns false if the line is about something else.
bool take_back(const Line& command, Line& earlier) {
  for (const std::string_view key : list_settings) {
    if (list_in(command, key)) {
      return remove_members(command, key, earlier);
    }
  }
  const auto detached = attachment_of(command);
  const auto attached = attachment_of(earlier);
  const std::string phrase = join(command.words, " ");
  const bool same = detached
                        ? attached && attached->slot == detached->slot &&
                              (detached->name.empty() || detached->name == attached->name)
                        : earlier.starts(phrase) || earlier.starts("no " + phrase) ||
                              // An access list's entries are numbered.
                              (to_number<int>(earlier.word(0)) && earlier.from(1).starts(phrase)) ||
                              std::ranges::any_of(single_settings, [&](const char* key) {
                                return command.starts(key) && earlier.starts(key);
                              });
  if (same) {
    earlier.words.clear();
  }
  return same;
}

/// The lines in force, in blocks. Each run of lines that belong to no block is a nameless block.
class CommandBlocks {
 public:
  void add(const Line& line, IsSetting& is_setting) {
    const Line command = line.from(is_negation(line) ? 1 : 0);
    const std::string opened = block_opened_by(command);
    if (!opened.empty()) {
      return is_negation(line) ? remove_block(opened) : open_block(opened, line);
    }
    const std::string block = belongs_in(open_, command) ? open_ : "";
    if (is_negation(line) && !is_setting(line)) {
      if (remove(command, block) || line.starts("default")) {
        return;
      }
    } else if (const auto attached = attachment_of(line)) {
      for (auto& [name, lines] : blocks_) {
        std::erase_if(lines, [&](const Line& earlier) {
          return attachment_of(earlier).value_or(Attachment{}).slot == attached->slot;
        });
      }
    }
    if (block.empty() && (blocks_.empty() || !blocks_.back().first.empty())) {
      blocks_.emplace_back();
    }
    (block.empty() ? blocks_.back() : *find(block)).second.push_back(line);
  }

  [[nodiscard]] std::vector<Line> lines() const {
    std::vector<Line> all;
    for (const auto& [name, lines] : blocks_) {
      append(all, lines);
    }
    return all;
  }

 private:
  using Block = std::pair<std::string, std::vector<Line>>;

  std::vector<Block>::iterator find(const std::string& name) {
    return std::ranges::find(blocks_, name, &Block::first);
  }

  void open_block(const std::string& name, const Line& head) {
    open_ = name;
    if (find(name) == blocks_.end()) {
      blocks_.emplace_back(name, std::vector{head});
    }
  }

  void remove_block(const std::string& name) {
    open_.clear();
    std::erase_if(blocks_, [&](const Block& block) { return block.first == name; });
  }

  bool remove(const Line& command, const std::string& block) {
    bool found = false;
    for (auto& [name, lines] : blocks_) {
      if (name == block) {
        for (Line& earlier : lines) {
          found = take_back(command, earlier) || found;
        }
        std::erase_if(lines, [](const Line& line) { return line.words.empty(); });
      }
    }
    return found;
  }

  std::vector<Block> blocks_;
  std::string open_;
};

}  // namespace

void check_removals(const Place& place, std::size_t removals, std::size_t lines) {
  // This many comparisons take a few seconds. A large switch's configuration needs far fewer.
  constexpr std::size_t most_comparisons = 20'000'000;
  if (removals * lines > most_comparisons) {
    fail_at(place,
            "too many commands take others back; give the configuration that they result in");
  }
}

std::vector<Line> apply_negations(const std::vector<Line>& lines, IsSetting& is_setting) {
  CommandBlocks blocks;
  std::size_t searches = 0;
  for (const Line& line : lines) {
    if (is_negation(line) || attachment_of(line) || line.starts("class")) {
      check_removals(line.place, ++searches, lines.size());
    }
    blocks.add(line, is_setting);
  }
  return blocks.lines();
}

}  // namespace railyard::qos
