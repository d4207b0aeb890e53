// This reads JSON into the same tree of Values as TOML and YAML (see document.hpp). LLDP dumps and
// cabling plans are read this way, and not with JsonInput (json_input.hpp), because the order of
// their keys matters, and because lldpd may repeat a key.
#pragma once

#include "controller/input/document/document.hpp"

namespace railyard {

/// Parses JSON, keeping the order of keys and any keys that repeat. Numbers, strings and booleans
/// are all kept as text, with the type Value::Type::untyped, and no value has a line number.
Value parse_json(std::string_view text, const std::string& file);

/// Returns the value of `key`, or null unless `value` is a table that has that key.
const Value* member(const Value& value, std::string_view key);

}  // namespace railyard
