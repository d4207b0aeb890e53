// Reads a fault back from result.json, so that reports can be made from a stored result.
#pragma once

#include "controller/input/document/json_input.hpp"
#include "controller/model/faults/fault.hpp"

namespace railyard {

/// The inverse of `fault_json`. Of a QoS profile only the name is stored, so only the name is read.
/// Ports, nodes and ranges are not checked against a fabric. Throws InputError.
Fault read_stored_fault(const JsonInput& json);

}  // namespace railyard
