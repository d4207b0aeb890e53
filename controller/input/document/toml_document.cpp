#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cctype>
#include <cstring>

#include "controller/input/document/document.hpp"

namespace railyard {
namespace {

Place place_of(const toml::source_region& region, const std::string& file) {
  return {file, static_cast<int>(region.begin.line), static_cast<int>(region.begin.column)};
}

void set_scalar(Value& value, const toml::node& node) {
  if (const auto* string = node.as_string()) {
    value.type = Value::Type::string;
    value.text = string->get();
  } else if (const auto* integer = node.as_integer()) {
    value.type = Value::Type::integer;
    value.text = std::to_string(integer->get());
  } else if (const auto* real = node.as_floating_point()) {
    value.type = Value::Type::real;
    value.text = fmt::format("{:#}", real->get());
  } else {
    value.type = Value::Type::other;
    value.text = node.is_boolean() ? fmt::format("{}", node.as_boolean()->get()) : "a date or time";
  }
}

Value convert(const toml::node& node, const std::string& key, const Place& key_place, int depth) {
  const std::string& file = key_place.file;
  Value value{.place = place_of(node.source(), file), .key = key, .key_place = key_place};
  if (depth > max_nesting) {
    value.fail("values are nested more than {} deep; flatten them", max_nesting);
  }
  if (const auto* table = node.as_table()) {
    value.type = Value::Type::table;
    for (const auto& [name, item] : *table) {
      value.items.push_back(
          convert(item, std::string(name.str()), place_of(name.source(), file), depth + 1));
    }
    std::ranges::sort(value.items, {}, [](const Value& item) {
      return std::pair(item.key_place.line, item.key_place.column);
    });
  } else if (const auto* array = node.as_array()) {
    value.type = Value::Type::list;
    for (const auto& item : *array) {
      value.items.push_back(convert(item, key, key_place, depth + 1));
    }
  } else {
    set_scalar(value, node);
  }
  return value;
}

/// toml++ bounds the depth of brackets but not of dotted keys, which would overflow its stack. A
/// dot near the end of a value, as in 0.25 or "1.5us", cannot be part of such a key.
void refuse_deep_keys(std::string_view text, const std::string& file) {
  constexpr int max_dots = 10'000;
  int dots = 0;
  for (auto at = text.find('.'); at != std::string_view::npos; at = text.find('.', at + 1)) {
    const auto* const word = text.begin() + at + 1;
    const auto* end = std::find_if(word, text.end(),
                                   [](unsigned char letter) { return std::isalnum(letter) == 0; });
    end += end != word && end != text.end() && (*end == '"' || *end == '\'') ? 1 : 0;
    end = std::find_if(end, text.end(), [](char letter) { return letter != ' '; });
    const bool ends_value = end == text.end() || std::strchr(",]}#\n", *end) != nullptr;
    if (!ends_value && ++dots > max_dots) {
      fail_at({file},
              "the file has more than {} dots in keys and text, so it is too "
              "long or nested too deeply; check that it is the right one",
              max_dots);
    }
  }
}

}  // namespace

Value parse_toml(std::string_view text, const std::string& file) {
  refuse_deep_keys(text, file);
  try {
    return convert(toml::parse(text), "", {file}, 0);
  } catch (const toml::parse_error& error) {
    // Only the parser knows what is inside a string. It names a stray character by its escape.
    if (error.description().find("\\u00A0") != std::string_view::npos) {
      refuse_no_break_space(place_of(error.source(), file));
    }
    fail_at(place_of(error.source(), file),
            "not valid TOML: {}; write key = value, once for each key, with text and "
            "units in straight quotes, as in size = \"4MiB\"",
            error.description());
  }
}

Value read_toml(const std::filesystem::path& file) {
  const std::string text = read_text(file, 1_MiB);
  if (trim(text).empty()) {
    fail_at({file}, "the file is empty; check that it was saved");
  }
  return parse_toml(text, file);
}

}  // namespace railyard
