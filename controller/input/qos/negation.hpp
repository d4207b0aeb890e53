// On a switch with a Cisco-like command line, "no COMMAND" and "default COMMAND" take an earlier
// command back. People append such lines to a configuration to try out a change. This header
// applies them, so that a vendor's reader sees only what the switch would be left with.
#pragma once

#include "controller/input/qos/lines.hpp"

namespace railyard::qos {

/// Returns true for a "no" line that is a setting of its own, such as "no switchport". Such a line
/// takes nothing back, and is left for the reader.
using IsSetting = bool(const Line& line);

/// Returns the lines that remain in force, of one interface or definition or of the top level.
///
/// A negation removes the earlier lines that begin with its words. It need not repeat a setting's
/// value, and it may take single members out of a list such as "match dscp 24,26". Under "class" or
/// "tx-queue" it reaches only that block's lines, and "no class NAME" removes the whole block. A
/// block that is entered twice is put together. A "no" line that removes nothing is kept, so that
/// the reader can report it as not modelled.
std::vector<Line> apply_negations(const std::vector<Line>& lines, IsSetting& is_setting);

/// Throws InputError if comparing each of `removals` commands with `lines` others would take long.
void check_removals(const Place& place, std::size_t removals, std::size_t lines);

}  // namespace railyard::qos
