// The options that `run` and `up` share: where a lab runs, and what launches it.
#pragma once

#include "controller/cli/command_line.hpp"
#include "controller/site/site.hpp"

namespace railyard {

struct SiteArguments {
  std::string on = "sandbox";
  std::string launcher;
  std::string name;
  std::string frr_configs;

  void add_to(Subcommand& command, const std::vector<std::string>& places);
  [[nodiscard]] SiteOptions options_for(const LabSource& source) const;
  [[nodiscard]] std::optional<std::filesystem::path> frr_folder() const;
};

}  // namespace railyard
