#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>

#include "controller/formats/document.hpp"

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
    value.fail(fmt::format("values are nested more than {} deep; flatten them", max_nesting));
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

}  // namespace

Value parse_toml(std::string_view text, const std::string& file) {
  // toml++ bounds the depth of brackets but not of dotted keys, which would overflow its stack.
  constexpr std::ptrdiff_t max_dots = 10'000;
  if (std::ranges::count(text, '.') > max_dots) {
    fail_at({file}, fmt::format("the file has more than {} dots, so it is too long or nested too "
                                "deeply; check that it is the right one",
                                max_dots));
  }
  try {
    return convert(toml::parse(text), "", {file}, 0);
  } catch (const toml::parse_error& error) {
    fail_at(place_of(error.source(), file),
            fmt::format("not valid TOML: {}; write key = value, once for each key, with text and "
                        "units in straight quotes, as in size = \"4MiB\"",
                        error.description()));
  }
}

Value read_toml(const std::filesystem::path& file) {
  return parse_toml(read_text(file, 1_MiB), file);
}

}  // namespace railyard
