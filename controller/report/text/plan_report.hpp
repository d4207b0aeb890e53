// What `plan` prints for each of its four subjects. No lab has run, so every result is predicted.
#pragma once

#include "controller/analysis/predict/collective_plan.hpp"
#include "controller/analysis/predict/job_plan.hpp"
#include "controller/analysis/predict/scenario_plan.hpp"
#include "controller/analysis/predict/sizing.hpp"
#include "controller/report/text/printout.hpp"

namespace railyard {

Printout scenario_plan_printout(const Fabric& fabric, const Scenario& scenario, int seeds,
                                const std::vector<predict::CasePlan>& cases);
Printout collective_plan_printout(const predict::Hardware& hardware,
                                  const std::optional<predict::FittedLog>& log,
                                  const predict::CollectivePlan& plan);
/// `pod` is absent if the user gave no size. The sheet then says only what such switches allow.
Printout fabric_plan_printout(const predict::Hardware& hardware, const predict::PodRequest& request,
                              predict::Basis radix_basis, const std::optional<predict::Pod>& pod);
Printout job_plan_printout(const JobSpec& job, const predict::Hardware& hardware,
                           const predict::JobPlan& plan,
                           const std::vector<predict::JobPlan>& curve);

}  // namespace railyard
