#include "controller/cli/commands.hpp"
#include "controller/cli/terminal.hpp"
#include "controller/lab/launch/standing_lab.hpp"

namespace railyard {
namespace {

struct ExecArguments {
  std::string lab;
  ExecRequest request;
};

int exec_in_node(const ExecArguments& options) {
  if (options.request.node.empty()) {
    throw InputError("the node's name is empty: `railyard status` lists the nodes");
  }
  StandingLab lab(options.lab);
  return exec_attached(lab, options.request);
}

}  // namespace

void add_exec_command(CommandLine& line) {
  auto [command, options] =
      line.add("exec", "Run a command in a node, and exit with its status",
               {"railyard exec leaf-a1 -- vtysh", "railyard exec h1 -- ping -c 3 10.1.0.3",
                "railyard exec h1 -- ibv_devinfo"},
               exec_in_node);
  command.option("node", options.request.node, "NODE", "The node").required();
  command.trailing_command(options.request.argv);
  add_lab_option(command, options.lab);
}

}  // namespace railyard
