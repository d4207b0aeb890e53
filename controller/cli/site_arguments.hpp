// The options that `run`, `sweep` and `up` share: where a lab runs, and what launches it.
#pragma once

#include "controller/cli/command_line.hpp"
#include "controller/lab/launch/site.hpp"

namespace railyard {

struct SiteArguments {
  std::string on = "sandbox";
  std::string launcher;
  std::string name;
  std::string frr_configs;
  std::string clock;
  std::string jobs;
  bool no_snapshot = false;

  void add_to(Subcommand& command, const std::vector<std::string>& places);
  /// For commands that run cases.
  void add_jobs_to(Subcommand& command);
  /// Whether any option was given that only an emulated lab heeds.
  [[nodiscard]] bool describe_a_lab() const;
  [[nodiscard]] SiteOptions options_for(const LabSource& source) const;
  [[nodiscard]] std::optional<std::filesystem::path> frr_folder() const;
};

}  // namespace railyard
