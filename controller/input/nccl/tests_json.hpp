// With -J, the nccl-tests benchmarks and Railyard's own railyard-trafficgen also write their
// results as JSON. These functions recognise such a file, and read it into the same TestsRun as a
// printed table.
#pragma once

#include "controller/input/document/json_input.hpp"
#include "controller/model/logs/tests_run.hpp"

namespace railyard {

bool is_tests_json(const JsonInput& document);
TestsRun read_tests_json(const JsonInput& document, LogWarnings& warnings);

}  // namespace railyard
