// Readers of the tables that a scenario is made of.
#pragma once

#include <string>
#include <vector>

#include "controller/fabric/scenario.hpp"
#include "controller/formats/document.hpp"

namespace railyard {

/// What a scenario runs on.
struct Testbed {
  const Fabric* fabric = nullptr;  ///< Null only on hardware.
  bool on_hardware = false;
};

/// The name of a scenario, workload or case.
std::string read_label(const Value& value);

/// A single table stands for a list of one, and an absent key for a list of none.
std::vector<Value> tables_of(const Value* value);

/// Without a `name`, the workload is named for its collective.
Workload read_workload(const Value& value, const Testbed& testbed);

Fault read_fault(const Value& value, const Testbed& testbed);

/// Also refuses faults that clash with each other, or that `workloads` would never reach.
std::vector<Fault> read_faults(const Value* list, const std::vector<Workload>& workloads,
                               const Testbed& testbed);

/// Also refuses expectations that no result can meet.
std::vector<Expectation> read_expectations(const Value* list, const Names& workloads);

}  // namespace railyard
