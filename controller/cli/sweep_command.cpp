#include "controller/cli/commands.hpp"

namespace railyard {

void add_sweep_command(CommandLine& /*line*/) {}

}  // namespace railyard
