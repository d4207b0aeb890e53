#include "controller/cli/commands.hpp"

namespace railyard {

void add_cabling_command(CommandLine& /*line*/) {}

}  // namespace railyard
