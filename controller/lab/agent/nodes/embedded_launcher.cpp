// This launcher runs every node from Railyard's own image, in namespaces and without Docker.
#include <fmt/core.h>

#include <algorithm>
#include <list>

#include "common/text.hpp"
#include "controller/lab/agent/nodes/frr.hpp"
#include "controller/lab/agent/nodes/iproute.hpp"
#include "controller/lab/agent/nodes/launcher.hpp"
#include "controller/system/namespaces.hpp"

namespace railyard {
namespace {

/// Copies the files that containerlab would bind-mount, so that a node cannot change the originals.
/// Of `all` the lab's files, it copies those in `files`. `root` is the path by which this thread
/// reaches the node's root.
void copy_binds(const ClabNode& node, const LabFiles& all, const LabFiles& files,
                const std::string& root) {
  for (const auto& [target, key] : bound_files(node, all)) {
    if (const auto file = files.find(key); file != files.end()) {
      write_file(root + target, file->second.content, file->second.executable);
    }
  }
}

void set_sysctls(const ClabNode& node) {
  write_sysctl("net/ipv4/ip_forward", "1");  // Containers inherit this from Docker's host.
  for (const auto& [name, value] : node.sysctls) {
    std::string path = name;
    std::ranges::replace(path, '.', '/');
    if (!write_sysctl(path, value)) {
      throw InputError("node {}: the kernel refuses the sysctl {} = {}; correct or remove it",
                       node.name, name, value);
    }
  }
}

void plug_cables(const ClabTopology& topology, const std::map<std::string, pid_t>& pids) {
  Lines cables;
  std::map<std::string, Lines> set_up;
  for (const ClabLink& link : topology.links) {
    const auto end = [&](const ClabEndpoint& endpoint) {
      const Port& port = endpoint.port;
      set_up[port.node].push_back(fmt::format("link set dev {} up", port.name));
      for (const auto& address : endpoint.addresses) {
        set_up[port.node].push_back(fmt::format("address add {} dev {}", address, port.name));
      }
      return VethEnd{port.name, pids.at(port.node),
                     endpoint.mac.empty() ? mac_address(port) : endpoint.mac, link.mtu};
    };
    cables.push_back(veth_line(end(link.a), end(link.b)));
  }
  run_batch({"ip"}, std::nullopt, cables);
  for (const auto& [node, pid] : pids) {
    set_up[node].emplace_back("link set dev lo up");
    run_batch({"ip"}, pid, set_up[node]);
  }
}

bool fits_a_batch(const std::vector<std::string>& words) {
  return words.size() > 1 && words[0] == "ip" && !words[1].starts_with('-') &&
         std::ranges::none_of(words, [](const std::string& word) {
           return word.empty() || word.find_first_of(" \t\n\"'#\\") != std::string::npos;
         });
}

/// As under containerlab, a command that fails is reported and the rest still run.
void run_exec_lines(const ClabNode& node, pid_t pid, std::vector<std::string>& warnings) {
  for (auto next = node.exec.begin(); next != node.exec.end();) {
    std::vector<std::string> argv = *next;
    std::string input;
    for (; next != node.exec.end() && fits_a_batch(*next); ++next) {
      argv = {"ip", "-force", "-batch", "-"};
      input += join({next->begin() + 1, next->end()}, " ") + "\n";
    }
    next += input.empty() ? 1 : 0;
    std::string complaint;
    try {
      const Finished finished = run(node_command(pid, node, argv), input);
      complaint = finished.status == 0
                      ? ""
                      : fmt::format("status {}: {}", finished.status, last_lines(finished.err, 4));
    } catch (const MachineError& error) {
      complaint = fmt::format("{}; if it needs the node's own image, use --launcher containerlab",
                              error.what());
    }
    if (!complaint.empty()) {
      warnings.push_back(fmt::format("node {}: exec `{}` failed: {}", node.name,
                                     input.empty() ? join(argv, " ") : "ip ...", complaint));
    }
  }
}

/// FRR starts in two steps: first its daemons, and later their configuration. A router's `exec`
/// lines follow both, because they may use vtysh.
class Namespaces final : public Deployment {
 public:
  Namespaces(const StartRequest& request, const Progress& progress) : source_(request.source) {
    const ClabTopology& topology = source_.topology;
    progress(
        fmt::format("making {} nodes and {} cables", topology.nodes.size(), topology.links.size()));
    warnings = topology.left_out;
    for (const ClabNode& node : topology.nodes) {
      const auto prepare = [&] {
        copy_binds(node, source_.files, source_.files, "");
        set_sysctls(node);
      };
      pids[node.name] = containers_.emplace_back(request.paths.node_tree, node.name, prepare).pid();
    }
    plug_cables(topology, pids);
    progress("starting FRR");
    for (const ClabNode& node : topology.nodes) {
      start_frr(node, "--daemons");
      if (!waits_for_configuration(node)) {
        run_exec_lines(node, pids.at(node.name), warnings);
      }
    }
  }

  void configure(const FrrConfigs& configs) override {
    for (const ClabNode& node : source_.topology.nodes) {
      const pid_t pid = pids.at(node.name);
      copy_binds(node, source_.files, configs.files, path_inside(pid, "/"));
      start_frr(node, "--configure");
      if (waits_for_configuration(node)) {
        run_exec_lines(node, pid, warnings);
      }
    }
  }

 private:
  /// The `exec` lines that Railyard writes itself do not need FRR.
  [[nodiscard]] bool waits_for_configuration(const ClabNode& node) const {
    return !source_.fabric.generated && has_frr(pids.at(node.name));
  }

  /// The script leaves its complaints in a log, which is read later.
  void start_frr(const ClabNode& node, const char* step) const {
    if (has_frr(pids.at(node.name))) {
      run(node_command(pids.at(node.name), node, {"railyard-start-frr", step}));
    }
  }

  const LabSource& source_;
  std::list<Container> containers_;
};

}  // namespace

Command node_command(pid_t pid, const ClabNode& node, std::vector<std::string> argv) {
  Command command{.argv = std::move(argv), .env = node.env, .inside = pid};
  command.env.try_emplace("PATH", "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin");
  command.env.try_emplace("HOME", "/root");
  return command;
}

std::unique_ptr<Deployment> launch_embedded(const StartRequest& request, const Progress& progress) {
  return std::make_unique<Namespaces>(request, progress);
}

}  // namespace railyard
