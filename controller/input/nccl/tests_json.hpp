// The benchmarks of nccl-tests, and Railyard's own railyard-trafficgen, print their results as a
// table. Given the option -J, they also write the results to a JSON file. These functions recognise
// that file and read it into a TestsRun. A printed table is read into the same struct, so later
// code need not know which form the user supplied.
#pragma once

#include "controller/input/document/json_input.hpp"
#include "controller/model/logs/tests_run.hpp"

namespace railyard {

bool is_tests_json(const JsonInput& document);
TestsRun read_tests_json(const JsonInput& document, LogWarnings& warnings);

}  // namespace railyard
