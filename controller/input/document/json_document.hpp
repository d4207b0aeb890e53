// JSON as a tree of values, for files whose shape varies with the program that wrote them.
#pragma once

#include "controller/input/document/document.hpp"

namespace railyard {

/// Keeps the order of keys, and keys that repeat. Every scalar is `untyped`, and has no line.
Value parse_json(std::string_view text, const std::string& file);

/// Null unless `value` is a table that has the key.
const Value* member(const Value& value, std::string_view key);

}  // namespace railyard
