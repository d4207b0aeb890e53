// The parts of the diagnosis that the lab itself needs: to decide whether the routers are worth
// reading, and to explain a lab whose routing does not converge.
#pragma once

#include <vector>

#include "controller/model/observation/finding.hpp"
#include "controller/model/observation/survey.hpp"

namespace railyard {

/// Returns true if sessions or routes are wrong in a way that no dead or miswired cable explains.
/// The survey should then get its RoutingDetail.
bool routing_looks_wrong(const Fabric& plan, const Survey& survey);

/// Says why a lab did not converge. The survey needs only its ports, sessions, routes and
/// RoutingDetail, and a probe for each ping that was lost.
std::vector<Finding> diagnose_convergence(const Fabric& plan, const Survey& survey);

}  // namespace railyard
