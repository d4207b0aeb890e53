#include "controller/cli/commands.hpp"

namespace railyard {

void add_plan_command(CommandLine& /*line*/) {}

}  // namespace railyard
