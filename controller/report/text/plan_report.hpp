// `railyard plan` calculates figures from formulas, without running any traffic. These functions
// format its answers about a scenario, a collective, a fabric and a training job. Nothing here was
// measured, so the output labels its times as predicted.
#pragma once

#include "controller/analysis/predict/collective_plan.hpp"
#include "controller/analysis/predict/job_plan.hpp"
#include "controller/analysis/predict/scenario_plan.hpp"
#include "controller/analysis/predict/sizing.hpp"
#include "controller/analysis/predict/twin_check.hpp"
#include "controller/report/text/printout.hpp"

namespace railyard {

/// `seeds` is the number of random seeds that were tried. Each seed gives different ECMP paths.
Printout scenario_plan_printout(const Fabric& fabric, const Scenario& scenario, int seeds,
                                const std::vector<predict::CasePlan>& cases);
/// `log` is the output of nccl-tests on which the prediction was calibrated, if the user gave one.
Printout collective_plan_printout(const predict::Hardware& hardware,
                                  const std::optional<predict::FittedLog>& log,
                                  const predict::CollectivePlan& plan);
/// `pod` is the network that was sized for the request. It is absent if the user gave no size, and
/// the output then says only how large a network can be built from switches with the requested
/// number of ports. `radix_basis` says where the number of ports on a switch came from.
Printout fabric_plan_printout(const predict::Hardware& hardware, const predict::PodRequest& request,
                              predict::Basis radix_basis, const std::optional<predict::Pod>& pod);
/// Adds to the printout of a fabric which questions its twin answers as the pod would.
Printout with_twin_questions(Printout plan, const std::vector<predict::TwinQuestion>& questions);
/// `curve` holds plans of the same job with more and more data-parallel replicas of the model, to
/// show how it scales.
Printout job_plan_printout(const JobSpec& job, const predict::Hardware& hardware,
                           const predict::JobPlan& plan,
                           const std::vector<predict::JobPlan>& curve);

}  // namespace railyard
