// Reads a fault back from result.json, so that reports can be made from a stored result.
#pragma once

#include "controller/input/document/json_input.hpp"
#include "controller/model/faults/fault.hpp"

namespace railyard {

/// Reads what fault_json() wrote. If the fault replaces a device's QoS settings, only the name of
/// the new settings is read, because no more is stored. Ports, nodes and ranges are not checked
/// against a fabric. Throws InputError for malformed JSON.
Fault read_stored_fault(const JsonInput& json);

}  // namespace railyard
