#include "controller/cli/site_arguments.hpp"

namespace railyard {

void SiteArguments::add_to(Subcommand& command, const std::vector<std::string>& places) {
  command.option("--on", on, "", "Where to run (default sandbox)").one_of(places);
  command
      .option("--launcher", launcher, "", "Default: netns in the sandbox, containerlab on the host")
      .one_of({"netns", "containerlab"});
  command.option("--lab", name, "NAME", "The lab's name (default: the fabric's)");
  command.option("--frr-configs", frr_configs, "DIR",
                 "Use DIR/NODE/frr.conf or DIR/NODE.conf in place of the lab's own");
}

SiteOptions SiteArguments::options_for(const LabSource& source) const {
  const bool on_host = on == "host";
  const bool containerlab = launcher.empty() ? on_host : launcher == "containerlab";
  return {.name = name.empty() ? source.fabric.name : name,
          .on_host = on_host,
          .launcher = containerlab ? LauncherKind::containerlab : LauncherKind::netns};
}

std::optional<std::filesystem::path> SiteArguments::frr_folder() const {
  return frr_configs.empty() ? std::nullopt : std::optional<std::filesystem::path>(frr_configs);
}

}  // namespace railyard
