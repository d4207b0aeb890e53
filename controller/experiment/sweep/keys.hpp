// Finds what a key of `--vary` stands for in a scenario or its fabric, and sets it there.
#pragma once

#include "controller/input/document/document.hpp"
#include "controller/model/result/sweep.hpp"

namespace railyard {

/// `scenario` is the file's content. Throws InputError if the key fits nothing in it.
SweepKey resolve_key(const std::string& given, Value scenario);

/// Throws InputError if another key has set the same thing. The file's reader judges the value.
void set_key(Value& document, const SweepKey& key, const std::string& value);

/// Replaces the table's entry of the same key, if it has one.
void put(Value& table, Value entry);

}  // namespace railyard
