// The text that `railyard-trafficgen --program` reads.
#pragma once

#include <string>
#include <string_view>

#include "trafficgen/schedule/program.hpp"

namespace railyard::traffic {

std::string program_to_json(const Program& program);
/// Validates too. Throws InputError with the place inside the text; the caller adds the file.
Program program_from_json(std::string_view text);

}  // namespace railyard::traffic
