// Reads JSON into the same tree as TOML and YAML. LLDP dumps and cabling plans need this rather
// than JsonInput, because the order of their keys matters, and lldpd may repeat a key.
#pragma once

#include "controller/input/document/document.hpp"

namespace railyard {

/// Keeps the order of keys, and keys that repeat. Every scalar is `untyped`, and has no line.
Value parse_json(std::string_view text, const std::string& file);

/// Null unless `value` is a table that has the key.
const Value* member(const Value& value, std::string_view key);

}  // namespace railyard
