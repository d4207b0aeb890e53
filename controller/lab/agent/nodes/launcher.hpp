// Two ways to turn a containerlab file into running nodes. Nothing afterwards knows which one ran.
#pragma once

#include <map>
#include <memory>

#include "controller/lab/protocol/messages.hpp"
#include "controller/system/netlink.hpp"
#include "controller/system/progress.hpp"

namespace railyard {

/// Owns the nodes: destruction removes them.
class Deployment {
 public:
  virtual ~Deployment() = default;

  std::map<std::string, pid_t> pids;  ///< By node, a process inside its namespaces.
  std::vector<std::string> warnings;
};

std::unique_ptr<Deployment> launch_embedded(const StartRequest& request, const Progress& progress);
std::unique_ptr<Deployment> launch_containerlab(const StartRequest& request,
                                                const Progress& progress);

/// Makes Docker's copy of the node image, unless it has this very one. True if it did.
bool import_node_image(const std::string& archive);
/// Removes what `launch_containerlab` deployed from this work folder, if anything.
void remove_containers(const std::string& lab, const std::string& work_folder);

/// A command for inside the node, with the environment that its containerlab entry gives it.
Command node_command(pid_t pid, const ClabNode& node, std::vector<std::string> argv);

}  // namespace railyard
