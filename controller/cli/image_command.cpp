#include <fmt/core.h>

#include "controller/cli/commands.hpp"
#include "controller/lab/agent/nodes/launcher.hpp"
#include "controller/lab/launch/requirements.hpp"
#include "controller/lab/sandbox/images.hpp"

namespace railyard {
namespace {

int image(const Subcommand&) {
  require(docker_requirements(), "the node image");
  print(fmt::format("{} {}\n", node_image,
                    import_node_image(node_archive()) ? "is built" : "is up to date"));
  return 0;
}

}  // namespace

void add_image_command(CommandLine& line) {
  line.add(
      "image", "Build the Docker image that rendered labs name, for plain containerlab",
      {"railyard image && sudo containerlab deploy -t topologies/dual-plane/dual-plane.clab.yml"},
      image);
}

}  // namespace railyard
