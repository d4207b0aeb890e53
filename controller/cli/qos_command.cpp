#include "controller/cli/commands.hpp"

namespace railyard {

void add_qos_command(CommandLine& /*line*/) {}

}  // namespace railyard
