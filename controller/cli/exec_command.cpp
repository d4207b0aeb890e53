#include "controller/cli/commands.hpp"
#include "controller/lab/launch/standing_lab.hpp"
#include "controller/lab/launch/terminal.hpp"

namespace railyard {
namespace {

struct ExecArguments : Subcommand {
  Option node{this, "node", "NODE", "The node", required};
  OptionList command{this};
  LabOption lab{this};
};

int exec_in_node(const ExecArguments& options) {
  if (!options.node) {
    throw InputError("the node's name is empty: `railyard status` lists the nodes");
  }
  StandingLab lab(options.lab.text);
  return exec_attached(lab, {options.node.text, options.command});
}

}  // namespace

void add_exec_command(CommandLine& line) {
  line.add("exec", "Run a command in a node, and exit with its status",
           {"railyard exec leaf-a1 -- vtysh", "railyard exec h1 -- ping -c 3 10.1.0.3",
            "railyard exec h1 -- ibv_devinfo"},
           exec_in_node);
}

}  // namespace railyard
