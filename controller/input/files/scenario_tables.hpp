// Readers of the tables that a scenario is made of.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "controller/input/document/file_path.hpp"
#include "controller/model/scenario/scenario.hpp"

namespace railyard {

/// What a scenario runs on.
struct RunTarget {
  const Fabric* fabric = nullptr;  ///< Null only on hardware.
  bool on_hardware = false;
  std::filesystem::path folder;  ///< Where relative paths start.
  std::uint64_t seed = 1;        ///< For workloads without one of their own.
  bool on_paper = false;         ///< Nothing is bound by what a lab can hold.
};

/// The name of a scenario, workload or case.
std::string read_label(const Value& value);

template <typename Named>
Names names_of(const std::vector<Named>& items) {
  Names names;
  for (const auto& item : items) {
    names.push_back(item.name);
  }
  return names;
}

/// A single table stands for a list of one, and an absent key for a list of none.
std::vector<Value> tables_of(const Value* value);

/// Without a `name`, the workload is named for its collective or its file.
Workload read_workload(const Value& value, const RunTarget& target,
                       const std::vector<Workload>& earlier = {});

/// The `job` or `replay` of a workload's table.
void read_script(const Table& table, const RunTarget& target, Workload& workload);

/// Refuses what the fabric cannot run or a lab cannot hold, and warns of keys without effect.
void check_workload(Workload& workload, const Table& table, const RunTarget& target);

/// Refuses, at `key`, workloads that cannot run at the same time.
void check_tenants(const Value& key, const std::vector<Workload>& workloads,
                   const RunTarget& target);

Fault read_fault(const Value& value, const RunTarget& target);

/// Also refuses faults that clash with each other, or that `workloads` would never reach.
std::vector<Fault> read_faults(const Value* list, const std::vector<Workload>& workloads,
                               const RunTarget& target);

/// Also refuses expectations that no result can meet.
std::vector<Expectation> read_expectations(const Value* list,
                                           const std::vector<Workload>& workloads);

}  // namespace railyard
