#include <algorithm>

#include "controller/report/text/plan_report.hpp"
#include "controller/report/text/plan_sheet.hpp"

namespace railyard {
namespace {

using predict::JobPlan;
using predict::JobTraffic;

bool fits_domain(const JobPlan& plan, const std::string& name) {
  const auto kind = std::ranges::find(plan.traffic, name, &JobTraffic::name);
  return kind == plan.traffic.end() || kind->inside_domain;
}

Seconds communication_time(const JobPlan& plan) {
  Seconds sum{};
  for (const JobTraffic& kind : plan.traffic) {
    sum += kind.time;
  }
  return sum;
}

/// Returns the throughput of each GPU, as a share of a GPU's throughput in the curve's smallest
/// job.
double scaling_efficiency(const JobPlan& point, const std::vector<JobPlan>& curve) {
  return curve.front().step / point.step;
}

Json job_json(const JobPlan& plan, const std::vector<JobPlan>& curve, const Sheet& sheet) {
  Json document{{"format", 1},
                {"basis", "predicted"},
                {"inputs", sheet.json()},
                {"gpus", plan.gpus},
                {"tp_fits_domain", fits_domain(plan, "tensor")},
                {"ep_fits_domain", fits_domain(plan, "experts")},
                {"step_s", plan.step.count()},
                {"compute_s", plan.compute.count()},
                {"bubble_s", plan.bubble.count()},
                {"communication_s", communication_time(plan).count()},
                {"exposed_s", plan.exposed.count()}};
  for (const JobTraffic& kind : plan.traffic) {
    document["traffic"].push_back({{"name", kind.name},
                                   {"collective", to_string(kind.collective)},
                                   {"ranks", kind.ranks},
                                   {"calls", kind.calls},
                                   {"crosses_fabric", !kind.inside_domain},
                                   {"scale_up_bytes", std::llround(kind.scale_up_bytes)},
                                   {"fabric_bytes", std::llround(kind.fabric_bytes)},
                                   {"time_s", kind.time.count()}});
  }
  for (const JobPlan& point : curve) {
    document["scaling"].push_back({{"gpus", point.gpus},
                                   {"dp", point.dp},
                                   {"step_s", point.step.count()},
                                   {"exposed_s", point.exposed.count()},
                                   {"tokens_per_s", point.tokens_per_second},
                                   {"efficiency", scaling_efficiency(point, curve)}});
  }
  return document;
}

std::string fit_lines(const JobSpec& job, const JobPlan& plan, std::int64_t domain) {
  const auto line = [&](const char* name, int degree, int span, const char* traffic) {
    if (degree == 1) {
      return std::string();
    }
    if (fits_domain(plan, traffic)) {
      return fmt::format("{} {} fits the scale-up domain.\n", name, degree);
    }
    return fmt::format("{} {} crosses the fabric: a group spans {} GPUs, and {}.\n", name, degree,
                       span,
                       span > domain ? fmt::format("a domain holds {}", domain)
                                     : fmt::format("some straddle two domains of {}", domain));
  };
  return line("TP", job.tp, job.tp, "tensor") + line("EP", job.ep, job.tp * job.ep, "experts");
}

std::string step_tables(const JobPlan& plan) {
  const auto size = [](double bytes) {
    return bytes > 0 ? to_string(Bytes{static_cast<std::uint64_t>(bytes)}) : "-";
  };
  std::vector<Row> rows{
      {"traffic", "collective", "ranks", "calls", "over scale-up", "over the fabric", "time"}};
  for (const JobTraffic& kind : plan.traffic) {
    rows.push_back({kind.name, to_string(kind.collective), std::to_string(kind.ranks),
                    std::to_string(kind.calls), size(kind.scale_up_bytes), size(kind.fabric_bytes),
                    to_string(kind.time)});
  }
  std::vector<Row> parts;
  for (const auto& [name, time] : {std::pair{"compute", plan.compute},
                                   {"pipeline bubble", plan.bubble},
                                   {"exposed communication", plan.exposed},
                                   {"step", plan.step}}) {
    parts.push_back({name, to_string(time), percent_text(time / plan.step)});
  }
  return fmt::format(
      "Predicted for one step on {} GPUs, on the busiest GPU and per direction:\n{}\n{}"
      "Communication, hidden or not, takes {:.3g} times as long as compute.\n",
      plan.gpus, align_columns(rows, "<<>>>>>"), align_columns(parts, "<>>"),
      communication_time(plan) / plan.compute);
}

std::string curve_table(const std::vector<JobPlan>& curve) {
  std::vector<Row> rows{{"GPUs", "DP", "step", "exposed", "tokens/s", "efficiency"}};
  for (const JobPlan& point : curve) {
    rows.push_back({std::to_string(point.gpus), std::to_string(point.dp), to_string(point.step),
                    percent_text(point.exposed / point.step),
                    fmt::format("{:.0f}", point.tokens_per_second),
                    percent_text(scaling_efficiency(point, curve))});
  }
  return "Predicted scaling, as replicas with the same batch are added:\n" +
         align_columns(rows, ">>>>>>");
}

}  // namespace

Printout job_plan_printout(const JobSpec& job, const predict::Hardware& hardware,
                           const JobPlan& plan, const std::vector<JobPlan>& curve) {
  Sheet sheet;
  sheet.add_links(hardware);
  sheet.add("tflops", job.tflops, "compute a GPU", fmt::format("{:g} TFLOP/s", job.tflops),
            predict::Basis::given);
  const std::string fits = fit_lines(job, plan, hardware.domain.value);
  return {sheet.table() + "\n" + fits + (fits.empty() ? "" : "\n") + step_tables(plan) + "\n" +
              curve_table(curve),
          to_text(job_json(plan, curve, sheet))};
}

}  // namespace railyard
