// A Program lists the computation and collectives that each process of a job runs. The `railyard`
// program hands it to the traffic generator as a JSON file, with `railyard-trafficgen --program
// FILE`. These functions write and read that JSON.
#pragma once

#include <string>
#include <string_view>

#include "trafficgen/schedule/program.hpp"

namespace railyard::traffic {

std::string program_to_json(const Program& program);
/// Parses and validates a program. Throws InputError with the place inside the JSON, to which the
/// caller should add the file's name.
Program program_from_json(std::string_view text);

}  // namespace railyard::traffic
