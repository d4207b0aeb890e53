// Each file of commands adds its own to the command line.
#pragma once

#include "controller/cli/command_line.hpp"

namespace railyard {

void add_sandbox_command(CommandLine& line);

}  // namespace railyard
