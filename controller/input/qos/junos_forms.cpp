#include "controller/input/qos/junos_forms.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <utility>

#include "common/lists.hpp"
#include "controller/input/qos/negation.hpp"

namespace railyard::qos {
namespace {

/// The parts of "class-of-service". A file may have them at its top, if it shows only that level.
const Names cos_parts{"classifiers",
                      "forwarding-classes",
                      "congestion-notification-profile",
                      "schedulers",
                      "scheduler-maps",
                      "drop-profiles",
                      "rewrite-rules",
                      "shared-buffer",
                      "traffic-control-profiles",
                      "forwarding-class-sets",
                      "code-point-aliases"};

bool is_under(const Names& words, const Names& path) {
  return path.size() <= words.size() && std::equal(path.begin(), path.end(), words.begin());
}

Names joined(Names path, const Names& more) {
  append(path, more);
  return path;
}

/// Splits the text into words, quoted strings and the marks { } [ ] ; and leaves out comments.
Names junos_tokens(std::string_view text, bool& in_comment) {
  constexpr std::string_view marks = "{}[];";
  Names tokens;
  while (!(text = trim(text)).empty()) {
    std::size_t end = 1;
    if (in_comment || text.starts_with("/*")) {
      end = text.find("*/");
      in_comment = end == std::string_view::npos;
      text.remove_prefix(in_comment ? text.size() : end + 2);
      continue;
    }
    if (text.starts_with('#')) {
      break;
    }
    if (text.starts_with('"') || text.starts_with('<')) {
      while (end < text.size() && text[end] != (text[0] == '"' ? '"' : '>')) {
        end += text[end] == '\\' ? 2 : 1;
      }
      ++end;
    } else if (marks.find(text[0]) == std::string_view::npos) {
      end = text.find_first_of("{}[]; ");
    }
    end = std::min(end, text.size());
    std::string token(text.substr(0, end));
    // A quoted mark keeps its quotes, so that it is not taken for the mark.
    if (token.size() > 3 && token.starts_with('"') && token.ends_with('"')) {
      token = token.substr(1, token.size() - 2);
    }
    tokens.push_back(std::move(token));
    text.remove_prefix(end);
  }
  return tokens;
}

/// One command may give several values, as "class A queue-num 3 no-loss" does, and a later one may
/// delete any of them. So each value, and each member of a list in brackets, gets a statement.
std::vector<Names> single_values(const Names& words) {
  const Names keys{"queue-num",        "no-loss",          "pfc-priority",
                   "fill-level",       "drop-probability", "transmit-rate",
                   "buffer-size",      "priority",         "explicit-congestion-notification",
                   "drop-profile-map", "poll-interval",    "detection",
                   "recovery",         "scheduler-map"};
  const auto cos = std::ranges::find(words, "class-of-service");
  // The level, its part and the name of an object come before the first value.
  const std::ptrdiff_t skipped = words.end() - cos > 1 && cos[1] == "forwarding-classes" ? 4 : 3;
  const auto is_key = [&](const std::string& word) { return contains(keys, word); };
  const bool splits = words.end() - cos > skipped && cos[1] != "classifiers" &&
                      cos[1] != "scheduler-maps" && cos[1] != "forwarding-class-sets";
  auto key = splits ? std::find_if(cos + skipped, words.end(), is_key) : words.end();
  const Names stem(words.begin(), key);
  std::vector<Names> values;
  do {
    const auto next = key == words.end() ? key : std::find_if(key + 1, words.end(), is_key);
    const Names value = joined(stem, {key, next});
    const auto open = std::ranges::find(value, "[");
    if (open == value.end()) {
      values.push_back(value);
    } else {
      std::for_each(open + 1, std::find(open, value.end(), "]"), [&](const std::string& member) {
        values.push_back(joined({value.begin(), open}, {member}));
      });
    }
    key = next;
  } while (key != words.end());
  return values;
}

class JunosParser {
 public:
  explicit JunosParser(const Source& source) {
    for (const Line& line : source.lines) {
      if (line.text.starts_with("{master") || line.text.starts_with("{backup")) {
        continue;
      }
      const Names tokens = junos_tokens(line.text, in_comment_);
      if (!tokens.empty() && !(open_.empty() && read_command(line, tokens))) {
        read_tree(line, tokens);
      }
    }
    if (!open_.empty()) {
      fail_at(source.lines.back().place,
              "the configuration ends inside the braces of {}; copy all of it",
              in_quotes(join(path(), " ")));
    }
  }

  std::vector<Line> take() {
    std::erase_if(statements_, [&](const Line& statement) {
      return std::ranges::any_of(
          inactive_, [&](const Names& path) { return is_under(statement.words, path); });
    });
    return std::move(statements_);
  }

 private:
  bool read_command(const Line& line, const Names& tokens) {
    const std::string verb = lower(tokens[0]);
    const Names rest(tokens.begin() + 1, std::find(tokens.begin() + 1, tokens.end(), "|"));
    if (contains({"set", "delete", "deactivate", "activate"}, verb)) {
      apply(verb, line, joined(level_, rest));
    } else if (verb == "edit") {
      append(level_, rest);
    } else if (verb == "[" && !rest.empty() && rest[0] == "edit") {
      level_.assign(rest.begin() + 1, std::find(rest.begin(), rest.end(), "]"));
    } else if ((verb == "top" || verb == "exit") && rest.empty()) {
      level_.clear();
    } else if (verb == "show") {
      shown_.assign(rest.begin() + (line.starts("show configuration") && !rest.empty() ? 1 : 0),
                    rest.end());
      return true;
    } else if (contains(
                   {"up", "top", "rename", "copy", "replace", "wildcard", "rollback", "+", "-"},
                   verb)) {
      fail_at(line.place,
              "Railyard cannot follow {}; give the output of \"show configuration\" after it",
              in_quotes(line.text));
    } else {
      return !line.host.empty();
    }
    shown_.clear();
    return true;
  }

  [[nodiscard]] Names path() const {
    Names all = joined(level_, shown_);
    for (const Names& block : open_) {
      append(all, block);
    }
    return all;
  }

  void read_tree(const Line& line, const Names& tokens) {
    constexpr std::size_t deepest = 50;
    for (const std::string& token : tokens) {
      if (token == "}") {
        if (open_.empty()) {
          line.fail("this brace closes nothing");
        }
        open_.pop_back();
        pending_.clear();
      } else if (token == "{" || token == ";") {
        Names words = std::exchange(pending_, {});
        std::string tag;
        while (!words.empty() &&
               contains({"inactive:", "delete:", "replace:", "protect:"}, words[0])) {
          tag = words[0] == "protect:" ? tag : words[0];
          words.erase(words.begin());
        }
        const Names whole = joined(path(), words);
        if (!tag.empty()) {
          apply(tag == "inactive:" ? "deactivate" : "delete", line, whole);
        }
        if (token == "{") {
          open_.push_back(words);
        } else if (tag != "delete:") {
          apply("set", line, whole);
        }
      } else {
        pending_.push_back(token);
      }
      if (open_.size() > deepest) {
        line.fail("the braces are nested too deeply");
      }
    }
    // Only a list runs over several lines. Other words without an end are a terminal's messages.
    if (!contains(pending_, "[")) {
      pending_.clear();
    }
  }

  void apply(const std::string& verb, const Line& line, Names words) {
    if (!words.empty() &&
        (contains(cos_parts, words[0]) || (words[0] == "interfaces" && is_of_cos(words)))) {
      words.insert(words.begin(), "class-of-service");
    }
    const std::size_t top = !words.empty() && words[0] == "groups" ? 2 : 0;
    if (words.size() > top &&
        !contains({"class-of-service", "interfaces", "firewall", "apply-groups"}, words[top])) {
      return;
    }
    for (const Names& value : single_values(words)) {
      const auto is_meant = [&](const Names& other) { return is_under(other, value); };
      check_removals(line.place, verb == "set" ? removals_ + 1 : ++removals_, statements_.size());
      if (verb == "set") {
        statements_.push_back({line.place, 0, join(value, " "), value});
      } else if (verb == "deactivate") {
        inactive_.push_back(value);
      } else if (verb == "activate") {
        std::erase(inactive_, value);
      } else {
        std::erase_if(statements_, [&](const Line& each) { return is_meant(each.words); });
        std::erase_if(inactive_, is_meant);
      }
    }
  }

  static bool is_of_cos(const Names& words) {
    return std::ranges::any_of(words, [](const std::string& word) {
      return contains({"classifiers", "congestion-notification-profile", "scheduler-map",
                       "forwarding-class-set", "rewrite-rules"},
                      word);
    });
  }

  std::vector<Line> statements_;
  std::vector<Names> inactive_;
  std::size_t removals_ = 0;
  Names level_;              ///< The level that "edit" has moved to.
  Names shown_;              ///< The level that a "show" command is printing.
  std::vector<Names> open_;  ///< The heads of the blocks whose braces are open.
  Names pending_;            ///< The words of the statement that is being read.
  bool in_comment_ = false;
};

/// Returns what a group's statement adds at the level where the group is applied, if anything.
std::optional<Line> inherited_from(const Line& statement, const Line& use) {
  const std::size_t depth = use.words.size() - 2;
  if (!statement.starts("groups") || statement.word(1) != use.words.back() ||
      statement.words.size() <= depth + 2) {
    return std::nullopt;
  }
  Line inherited = statement.from(2);
  for (std::size_t i = 0; i < depth; ++i) {
    if (!fits_junos_pattern(inherited.words[i], use.words[i])) {
      return std::nullopt;
    }
    inherited.words[i] = use.words[i];
  }
  return inherited;
}

}  // namespace

bool is_junos(const Line& line) {
  const bool is_command = line.starts_any({"set", "delete", "deactivate", "edit", "[edit"});
  return (is_command &&
          (line.has("class-of-service") || line.has("class-of-service]") ||
           line.starts("set system host-name") || contains(cos_parts, line.word(1)))) ||
         line.starts_any({"class-of-service {", "inactive: class-of-service {",
                          "congestion-notification-profile {", "forwarding-classes {",
                          "## Last commit:", "## Last changed:"}) ||
         (line.starts("host-name") && line.text.ends_with(';'));
}

bool fits_junos_pattern(std::string pattern, const std::string& name) {
  std::erase_if(pattern, [](char letter) { return letter == '<' || letter == '>'; });
  return pattern == name || fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

std::vector<Line> junos_statements(const Source& source) {
  const std::vector<Line> written = JunosParser(source).take();
  // A later statement overrides an earlier one, and Junos prefers the group that is applied first.
  std::vector<Line> all;
  std::size_t uses = 0;
  for (auto use = written.rbegin(); use != written.rend(); ++use) {
    if (!use->starts("groups") && use->find("apply-groups") + 2 == use->words.size()) {
      check_removals(use->place, ++uses, written.size() + all.size());
      for (const Line& statement : written) {
        if (auto inherited = inherited_from(statement, *use)) {
          all.push_back(std::move(*inherited));
        }
      }
    }
  }
  std::ranges::copy_if(written, std::back_inserter(all), [](const Line& statement) {
    return !statement.starts("groups") && !statement.has("apply-groups");
  });
  return all;
}

}  // namespace railyard::qos
