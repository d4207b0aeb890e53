#include "controller/cli/commands.hpp"
#include "controller/lab/launch/requirements.hpp"
#include "controller/lab/sandbox/images.hpp"

namespace railyard {
namespace {

int build_guest(const Subcommand&) {
  require(sandbox_requirements(), "the sandbox");
  for (const fs::path& part : guest_parts()) {
    print(part.string() + "\n");
  }
  return 0;
}

}  // namespace

void add_guest_command(CommandLine& line) {
  line.add("guest", "Build the sandbox's guest ahead of the first lab, and print its folders",
           {"railyard guest"}, build_guest);
}

}  // namespace railyard
