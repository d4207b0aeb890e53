#include "controller/input/document/shell_syntax.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <optional>

#include "common/text.hpp"

namespace railyard {
namespace {

constexpr auto npos = std::string_view::npos;

/// The variable name that `text` starts with, if any.
std::string_view leading_name(std::string_view text) {
  if (!text.empty() && std::isdigit(static_cast<unsigned char>(text.front())) != 0) {
    return {};
  }
  const auto* end = std::ranges::find_if(
      text, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; });
  return {text.begin(), end};
}

class Substitution {
 public:
  Substituted run(std::string_view text, const std::string& file) && {
    place_ = {file, 1};
    std::string expanded = expand(text);
    return {std::move(expanded), std::move(used_)};
  }

 private:
  std::string expand(std::string_view text) {
    std::string result;
    while (!text.empty()) {
      std::size_t length = 1;
      if (text.starts_with("$$")) {
        result += '$';
        length = 2;
      } else if (text.starts_with("${") && !leading_name(text.substr(2)).empty()) {
        length = text.find_first_of("}\n");
        if (length == npos || text[length] != '}') {
          fail_at(place_, R"("${" is never closed; add "}", or write "$$" for a dollar sign)");
        }
        result += expand_braces(text.substr(0, ++length));
      } else if (text.starts_with('$')) {
        length += leading_name(text.substr(1)).size();
        const std::string value = look_up(text.substr(1, length - 1)).value_or("");
        result += value.empty() ? text.substr(0, length) : value;
      } else {
        place_.line += text.front() == '\n' ? 1 : 0;
        result += text.front();
      }
      text.remove_prefix(length);
    }
    return result;
  }

  std::string expand_braces(std::string_view whole) {
    const std::string_view name = leading_name(whole.substr(2));
    std::string_view rest = whole.substr(2 + name.size(), whole.size() - name.size() - 3);
    const auto value = look_up(name);
    const bool filled = value && !value->empty();
    if (rest.empty()) {
      return filled ? *value : std::string(whole);
    }
    const bool set = rest.starts_with(':') ? filled : value.has_value();
    rest.remove_prefix(rest.starts_with(':') ? 1 : 0);
    if (rest.starts_with('-') || rest.starts_with('=')) {
      return set ? *value : expand(rest.substr(1));
    }
    if (rest.starts_with('+')) {
      return set ? expand(rest.substr(1)) : "";
    }
    return std::string(whole);
  }

  std::optional<std::string> look_up(std::string_view name) {
    const char* value = name.empty() ? nullptr : std::getenv(std::string(name).c_str());
    if (value == nullptr) {
      return std::nullopt;
    }
    return used_[std::string(name)] = value;
  }

  Place place_;
  Variables used_;
};

}  // namespace

std::vector<std::string> split_command(std::string_view command, const Place& place) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t i = 0; i < command.size(); ++i) {
    const char letter = command[i];
    if (quote == 0 && std::isspace(static_cast<unsigned char>(letter)) != 0) {
      in_word = false;
      continue;
    }
    if (!in_word && letter == '#') {
      i = std::min(command.find('\n', i), command.size());
      continue;
    }
    if (!in_word) {
      words.emplace_back();
      in_word = true;
    }
    if (letter == '\\' && quote != '\'') {
      if (++i == command.size()) {
        fail_at(place, "the command ends in a backslash; remove it");
      }
      words.back() += command[i];
    } else if (quote == 0 && (letter == '"' || letter == '\'')) {
      quote = letter;
    } else if (letter == quote) {
      quote = 0;
    } else {
      words.back() += letter;
    }
  }
  if (quote != 0) {
    fail_at(place, "the command has a quote that is never closed; close it");
  }
  return words;
}

Substituted substitute_variables(std::string_view text, const std::string& file) {
  return Substitution().run(text, file);
}

Variables parse_env_file(std::string_view text, const std::string& file) {
  constexpr std::string_view export_word = "export ";
  Variables variables;
  for (Place place{file, 1}; !text.empty(); ++place.line) {
    std::string_view line = trim(take_line(text));
    if (line.empty() || line.starts_with('#')) {
      continue;
    }
    line.remove_prefix(line.starts_with(export_word) ? export_word.size() : 0);
    const auto equals = line.find_first_of("=:");
    if (equals == npos || equals == 0) {
      fail_at(place, "this line sets no variable; write NAME=value");
    }
    const std::string_view value = trim(line.substr(equals + 1));
    variables[std::string(trim(line.substr(0, equals)))] =
        value.starts_with('"') || value.starts_with('\'')
            ? join(split_command(value, place), " ")
            : std::string(trim(value.substr(0, value.find(" #"))));
  }
  return variables;
}

}  // namespace railyard
