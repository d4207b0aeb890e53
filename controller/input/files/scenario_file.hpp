// Reads scenarios, and checks them against their fabric before anything starts.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "controller/input/document/document.hpp"
#include "controller/model/fabric/lab_source.hpp"
#include "controller/model/scenario/scenario.hpp"

namespace railyard {

struct ScenarioOptions {
  /// On real machines only `command` faults apply, and sizes are not bound by a lab's memory.
  bool on_hardware = false;
  std::optional<std::filesystem::path> frr_configs;
  /// For predictions: nothing is bound by what a lab can hold, and `lab` has only its fabric.
  bool on_paper = false;
  DocumentEdit edit_scenario;
  DocumentEdit edit_fabric;
};

struct LoadedScenario {
  Scenario scenario;
  std::optional<LabSource> lab;  ///< Absent only on hardware, where `fabric` may be left out.
};

LoadedScenario load_scenario(const std::filesystem::path& file, const ScenarioOptions& options);

/// Whether two faults cannot be in force together.
bool clash(const Fault& a, const Fault& b, const Fabric& fabric);

// The command line gives the keys of a scenario's tables as KEY=VALUE words, lists with commas.

Fault parse_fault(const std::string& kind, const std::vector<std::string>& words,
                  const Fabric& fabric);
Workload parse_workload(const std::vector<std::string>& words, const Fabric& fabric);

}  // namespace railyard
