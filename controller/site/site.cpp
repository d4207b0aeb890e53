#include "controller/site/site.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "common/text.hpp"
#include "controller/agent/agent.hpp"
#include "controller/sandbox/images.hpp"
#include "controller/sandbox/sandbox.hpp"
#include "controller/site/lab_record.hpp"
#include "controller/site/requirements.hpp"

namespace railyard {
namespace {

/// Sharing shows every RDMA device in every node, at about 400 kB for each pair.
constexpr std::size_t most_shared_devices = 2048;
constexpr Bytes per_shared_device = 512_KiB;

bool uses_our_image(const LabSource& source) {
  const auto& nodes = source.topology.nodes;
  return std::any_of(nodes.begin(), nodes.end(),
                     [](const ClabNode& node) { return node.image == node_image; });
}

std::size_t shared_devices(const LabSource& source) {
  return source.topology.nodes.size() * source.fabric.host_ports.size();
}

/// The sandbox has no network, so other images come from the host's Docker.
Fd save_foreign_images(const LabSource& source) {
  std::set<std::string> images;
  for (const ClabNode& node : source.topology.nodes) {
    if (node.image != node_image && !node.image.empty()) {
      images.insert(node.image);
    }
  }
  if (images.empty()) {
    return {};
  }
  Command save{{"docker", "save", "--"}};
  for (const auto& image : images) {
    if (!find_program("docker") || run({{"docker", "image", "inspect", "--", image}}).status != 0) {
      throw MachineError(fmt::format(
          "the sandbox takes images from this machine's Docker, which does not have \"{0}\": run "
          "`docker pull {0}`, or use --launcher netns",
          image));
    }
    save.argv.push_back(image);
  }
  show_progress("copying the lab's images from Docker");
  Fd archive = make_memory_file();
  if (Process(save, {.out = archive.get()}).wait(Seconds{3600}) != 0) {
    throw MachineError(fmt::format("`{}` failed: run it by hand to see why", join(save.argv, " ")));
  }
  return archive;
}

Bytes memory_for_nodes(const LabSource& source, const SiteOptions& options) {
  const bool docker = options.launcher == LauncherKind::containerlab;
  const Bytes base = docker ? 1_GiB : 256_MiB;
  const Bytes per_node = docker ? 48_MiB : 28_MiB;
  constexpr Bytes per_cable = 1_MiB;
  return {base.count + per_node.count * source.topology.nodes.size() +
          per_cable.count * source.topology.links.size()};
}

std::unique_ptr<Sandbox> boot_sandbox(StartRequest& request, const SiteOptions& options) {
  const LabSource& source = request.source;
  SandboxOptions guest{.memory = memory_for_nodes(source, options) + options.workload_memory,
                       .paced = options.stays_up};
  guest.share_rdma_devices = options.stays_up && shared_devices(source) <= most_shared_devices;
  if (guest.share_rdma_devices) {
    guest.memory += Bytes{per_shared_device.count * shared_devices(source)};
  } else if (options.stays_up) {
    show_warning(
        "this lab is too large to show RDMA devices inside its hosts: `bench` works, but verbs "
        "programs under `exec` will find none");
  }
  request.paths = {
      .work_folder = "/run/lab", .node_tree = "/", .trafficgen = "railyard-trafficgen"};
  Fd images;
  if (options.launcher == LauncherKind::containerlab) {
    images = save_foreign_images(source);
    if (images) {
      guest.contents.files["images/lab.tar"] = fmt::format("/proc/self/fd/{}", images.get());
    }
    if (uses_our_image(source)) {
      request.paths.node_archive = "/" / node_archive().filename();
      guest.contents.files[node_archive().filename()] = node_archive();
    }
    guest.contents.trees.push_back(docker_tree());
    guest.contents.programs.push_back(containerlab_program());
    request.paths.containerlab = "/usr/local/bin/containerlab";
  }
  return std::make_unique<Sandbox>(guest);
}

AgentPaths host_paths(const LabSource& source, const SiteOptions& options) {
  AgentPaths paths{.work_folder = lab_folder(options.name),
                   .trafficgen = sibling_program("railyard-trafficgen")};
  if (options.launcher == LauncherKind::netns) {
    const char* own_tree = std::getenv("RAILYARD_NODE_TREE");
    paths.node_tree = own_tree != nullptr ? fs::absolute(own_tree) : node_tree();
  } else {
    paths.containerlab = containerlab_program();
    paths.node_archive = uses_our_image(source) ? node_archive() : "";
  }
  return paths;
}

}  // namespace

void check_site(const LabSource& source, const SiteOptions& options) {
  check_lab_name(options.name);
  if (options.launcher == LauncherKind::netns && !source.topology.needs_containerlab.empty()) {
    throw InputError(fmt::format(
        "the embedded launcher cannot honour this lab:\n  {}\nUse --launcher containerlab.",
        join(source.topology.needs_containerlab, "\n  ")));
  }
  if (!options.on_host) {
    require(sandbox_requirements(), "the sandbox");
  } else {
    require(host_requirements(), "--on host", "The default, --on sandbox, needs no root.");
    if (options.rdma) {
      require(host_rdma_requirements(true), "--on host",
              "The default, --on sandbox, brings its own kernel; `up --on host --no-rdma` gives a "
              "lab that only routes.");
    }
  }
  if (options.launcher == LauncherKind::containerlab) {
    require(containerlab_requirements(), "--launcher containerlab");
    require(options.on_host ? docker_requirements() : Requirements{},
            "--launcher containerlab on the host");
  }
}

StartedLab start_lab(const LabSource& source, const SiteOptions& options) {
  StartRequest request{.name = options.name,
                       .source = source,
                       .launcher = options.launcher,
                       .rdma = options.rdma,
                       .in_sandbox = !options.on_host};
  StartedLab lab;
  if (options.on_host) {
    request.paths = host_paths(source, options);
    lab.agent = std::make_unique<Agent>();
  } else {
    auto sandbox = boot_sandbox(request, options);
    lab.lost_event = sandbox->exit_event();
    lab.agent = std::move(sandbox);
  }
  lab.info = ask<LabInfo>(*lab.agent, request);
  std::for_each(lab.info.warnings.begin(), lab.info.warnings.end(), show_warning);
  return lab;
}

}  // namespace railyard
