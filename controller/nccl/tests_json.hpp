// The file that nccl-tests and railyard-trafficgen write with -J.
#pragma once

#include "controller/model/logs/tests_run.hpp"
#include "controller/nccl/json_input.hpp"

namespace railyard {

bool is_tests_json(const JsonInput& document);
TestsRun read_tests_json(const JsonInput& document, LogWarnings& warnings);

}  // namespace railyard
