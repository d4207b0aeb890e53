// The file that nccl-tests and railyard-trafficgen write with -J.
#pragma once

#include "controller/input/document/json_input.hpp"
#include "controller/model/logs/tests_run.hpp"

namespace railyard {

bool is_tests_json(const JsonInput& document);
TestsRun read_tests_json(const JsonInput& document, LogWarnings& warnings);

}  // namespace railyard
