#include <fmt/core.h>

#include "common/text.hpp"
#include "controller/cli/commands.hpp"
#include "controller/cli/shipped_files.hpp"
#include "controller/cli/site_arguments.hpp"
#include "controller/cli/status_view.hpp"
#include "controller/input/files/lab_file.hpp"
#include "controller/lab/launch/lab_record.hpp"
#include "controller/lab/launch/standing_lab.hpp"

namespace railyard {
namespace {

struct UpOptions {
  std::string file;
  SiteArguments site;
  std::string hosts;
  std::string port_rate;
  std::string buffer;
  std::string memory = "1GiB";
  bool no_rdma = false;
  bool json = false;
};

struct DownOptions {
  std::string lab;
  bool all = false;
};

int up(const UpOptions& options) {
  LabOptions reading{.hosts = split(options.hosts, ','),
                     .frr_configs = options.site.frr_folder(),
                     .hosts_place = "--hosts"};
  if (!options.port_rate.empty()) {
    reading.port_rate = parse_option("--port-rate", options.port_rate, parse_rate);
  }
  if (!options.buffer.empty()) {
    reading.buffer = parse_option("--buffer", options.buffer, parse_bytes);
  }
  const LabSource source = load_lab(file_or_shipped(options.file, Shipped::fabric), reading);
  if (source.fabric.host_ports.empty()) {
    throw InputError(
        options.file +
        ": a containerlab file does not say which nodes are hosts; add --hosts PC1,PC2");
  }
  SiteOptions site = options.site.options_for(source);
  site.rdma = !options.no_rdma;
  site.stays_up = true;
  site.workload_memory = parse_option("--memory", options.memory, parse_bytes);
  check_site(source, site);
  bring_up(source, site);
  StandingLab lab(site.name);
  const auto state = ask<LabStatus>(lab, StatusRequest{});
  print(options.json ? status_json(state) : status_text(state));
  return 0;
}

int down(const DownOptions& options) {
  if (options.all && !options.lab.empty()) {
    throw InputError("--all and --lab contradict each other: give one of them");
  }
  // Clean-up scripts run this whether or not the lab came up.
  if (recorded_labs().empty()) {
    print("no lab is up\n");
    return 0;
  }
  for (const auto& name : options.all ? recorded_labs() : std::vector{choose_lab(options.lab)}) {
    take_down(name);
    print(fmt::format("lab {} is down\n", name));
  }
  return 0;
}

}  // namespace

void add_up_and_down_commands(CommandLine& line) {
  auto [up_command, up_options] = line.add(
      "up", "Start a lab that stays up",
      {"railyard up topologies/dual-plane.toml", "railyard up my.clab.yml --hosts PC1,PC2,PC3",
       "sudo railyard up topologies/dual-plane.toml --on host"},
      up);
  up_command
      .option("fabric", up_options.file, "FILE",
              "A fabric, a shipped one's name, or a containerlab file")
      .required();
  up_options.site.add_to(up_command, {"sandbox", "host"});
  up_command.option("--hosts", up_options.hosts, "A,B,...",
                    "For a containerlab file: the nodes that get RDMA");
  up_command.option("--port-rate", up_options.port_rate, "RATE",
                    "For a containerlab file: every cable's rate (default 400G)");
  up_command.option("--buffer", up_options.buffer, "SIZE",
                    "For a containerlab file: each switch port's buffer");
  up_command.option("--memory", up_options.memory, "SIZE",
                    "The sandbox's memory for workloads (default 1GiB)");
  up_command.flag("--no-rdma", up_options.no_rdma,
                  "Only route: no RDMA devices and no shaping, for a host without the modules");
  add_json_flag(up_command, up_options.json);

  auto [down_command, down_options] =
      line.add("down", "Remove a lab, or what a killed one left behind",
               {"railyard down", "railyard down --all"}, down);
  add_lab_option(down_command, down_options.lab);
  down_command.flag("--all", down_options.all, "Every lab");
}

}  // namespace railyard
