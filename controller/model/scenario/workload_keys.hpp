// The keys of a workload, each declared once; see model/fabric/key.hpp. To add one, add a member to
// Workload and a row to workload_keys.cpp. The reader of scenarios and of `bench` words, sweeps,
// the traffic generator's command line and the schema follow from the row.
#pragma once

#include "controller/model/fabric/key.hpp"
#include "controller/model/scenario/scenario.hpp"

namespace railyard {

/// Says which workloads may have a key.
enum class KeyScope {
  any,
  collective,  ///< Only a single collective may, and not a job or a replay.
  verbs,       ///< Only a workload that uses RDMA may, and not one with `transport = "tcp"`.
};

struct WorkloadKey : Key<Workload> {
  WorkloadKey(Key<Workload> key, KeyScope scope, const char* flag)
      : Key(std::move(key)), scope(scope), flag(flag) {}

  KeyScope scope;
  const char* flag;  ///< The traffic generator's flag that takes the value, or null for none.
};

const std::vector<WorkloadKey>& workload_keys();
/// Returns the names of the keys that have this scope.
Names workload_keys_of(KeyScope scope);

}  // namespace railyard
