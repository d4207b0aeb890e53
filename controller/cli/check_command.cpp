#include "controller/cli/commands.hpp"

namespace railyard {

void add_check_command(CommandLine& /*line*/) {}

}  // namespace railyard
