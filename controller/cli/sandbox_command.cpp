#include <fmt/core.h>

#include "controller/cli/commands.hpp"
#include "controller/cli/terminal.hpp"
#include "controller/lab/sandbox/images.hpp"
#include "controller/lab/sandbox/sandbox.hpp"

namespace railyard {
namespace {

struct SandboxArguments {
  std::vector<std::string> programs;
  std::vector<std::string> packages;
  std::string memory = "2GiB";
  std::vector<std::string> command;
};

int run_in_sandbox(const SandboxArguments& options) {
  const Machine machine{parse_option("--memory", options.memory, parse_bytes)};
  GuestContents contents;
  for (const auto& program : options.programs) {
    if (!fs::is_regular_file(program)) {
      throw InputError(
          fmt::format("--copy {}: no such file; give the path of a program or script", program));
    }
    contents.programs.push_back(fs::absolute(program));
  }
  if (!options.packages.empty()) {
    contents.trees.push_back(package_tree(options.packages));
  }
  Sandbox sandbox(build_guest_image(contents, machine));
  return exec_attached(sandbox, {.argv = options.command});
}

}  // namespace

void add_sandbox_command(CommandLine& line) {
  auto [command, options] = line.add(
      "sandbox", "Run a command as root in an empty sandbox that has Soft-RoCE",
      {"railyard sandbox -- uname -r", "railyard sandbox --copy ./my-verbs-test -- my-verbs-test"},
      run_in_sandbox);
  command.option("--copy", options.programs, "FILE",
                 "Copy a program, with its libraries, to /usr/local/bin");
  command.option("--package", options.packages, "NAME",
                 "Unpack a distribution package into the guest");
  command.option("--memory", options.memory, "SIZE", "The guest's free memory (default 2GiB)");
  command.trailing_command(options.command);
}

}  // namespace railyard
