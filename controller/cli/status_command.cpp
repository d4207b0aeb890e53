#include "controller/cli/commands.hpp"
#include "controller/cli/status_view.hpp"
#include "controller/lab/launch/standing_lab.hpp"
#include "controller/lessons/sitting.hpp"

namespace railyard {
namespace {

struct StatusArguments {
  std::string lab;
  bool json = false;
};

int status(const StatusArguments& options) {
  StandingLab lab(options.lab);
  const auto state = visible_status(lab);
  print(options.json ? status_json(state) : status_text(state));
  return 0;
}

}  // namespace

void add_status_command(CommandLine& line) {
  auto [command, options] =
      line.add("status", "Show a lab's ports, devices, faults, BGP sessions and pings",
               {"railyard status", "railyard status --lab dual-plane --json"}, status);
  add_lab_option(command, options.lab);
  add_json_flag(command, options.json);
}

}  // namespace railyard
