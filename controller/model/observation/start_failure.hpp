// A lab (an emulated network) whose routers refuse their configurations, or whose routing does not
// converge, runs no workload. What was found to be wrong travels with the error, so that the
// reports of the run can show it.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "common/errors.hpp"
#include "controller/model/observation/finding.hpp"

namespace railyard {

struct StartFailure : FabricError {
  StartFailure(const std::string& message, std::vector<Finding> found)
      : FabricError(message), findings(std::move(found)) {}

  std::vector<Finding> findings;  ///< It is empty if the cause could not be told.
};

}  // namespace railyard
