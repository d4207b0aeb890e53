// Formats the output of `plan fabric` and `plan collective`.
#include "controller/report/text/plan_report.hpp"
#include "controller/report/text/plan_sheet.hpp"

namespace railyard {
namespace {

void add_pod(const predict::Pod& pod, const predict::Hardware& hardware, Sheet& sheet) {
  using enum predict::Basis;
  const ClosSpec& spec = pod.spec;
  sheet.add_count("gpus", "GPUs", pod.gpus, given);
  sheet.add_count("rails", "GPUs a host", hardware.rails.value, hardware.rails.basis);
  sheet.add_count("hosts", "hosts", spec.hosts, derived);
  sheet.add_ports(hardware);
  const auto add_switches = [&](const char* name, std::int64_t count) {
    const std::string each = fmt::format(" ({} a plane)", count / spec.planes);
    sheet.add(name, count, count > 0 ? name : "",
              std::to_string(count) + (spec.planes > 1 ? each : ""), derived);
  };
  add_switches("leaves", pod.leaves);
  add_switches("spines", pod.spines);
  add_switches("cores", pod.cores);
  sheet.add_count("hosts_per_leaf", "hosts a leaf", spec.hosts_per_leaf, derived);
  const std::int64_t cables = pod.host_cables + pod.switch_cables;
  sheet.add("cables", cables, "cables",
            fmt::format("{} ({} to hosts, {} between switches)", cables, pod.host_cables,
                        pod.switch_cables),
            derived);
  sheet.add(
      "optics_min_W", pod.least_optics_watts, "optics, at 15 to 20 pJ/bit",
      fmt::format("{:.1f} to {:.1f} kW", pod.least_optics_watts / 1e3, pod.most_optics_watts / 1e3),
      derived);
  sheet.add("optics_max_W", pod.most_optics_watts, "", "", derived);
  sheet.add_ratio("oversubscription", "oversubscription", {pod.oversubscription, derived});
  sheet.add_rate("bisection", "bisection", {pod.bisection, derived});
  sheet.add_rate("worst_case", "a GPU, in the worst case", {pod.worst_rate, derived});
  if (spec.scale_up) {
    sheet.add_ratio("scale_up_ratio", "scale-up to scale-out",
                    {spec.scale_up->rate / spec.port_rate / spec.planes, derived});
  }
  sheet.add_share("pairs_in_domain", "GPU pairs inside a domain",
                  {predict::pairs_in_domain(pod.gpus, hardware.domain.value), derived});
}

const char* algorithm_name(const predict::Question& question) {
  using enum traffic::Collective;
  const auto kind = question.collective;
  const bool direct = kind == all_to_all || kind == send_recv || kind == incast;
  return direct ? "direct" : predict::method_names.at(static_cast<std::size_t>(question.method));
}

Json answer_json(const predict::Answer& answer) {
  Json json{{"collective", to_string(answer.question.collective)},
            {"algorithm", algorithm_name(answer.question)},
            {"ranks", answer.question.ranks},
            {"size_bytes", answer.question.size.count},
            {"basis", "predicted"},
            {"time_s", answer.cost.time().count()},
            {"latency_s", answer.cost.latency.count()},
            {"algbw_GBps", gigabytes_per_second(answer.algbw())},
            {"busbw_GBps", gigabytes_per_second(answer.busbw())},
            {"limit", answer.cost.limit()}};
  if (answer.compute) {
    json["compute_s"] = answer.compute->count();
    json["step_s"] = answer.step().count();
    json["communication_share"] = answer.cost.time() / answer.step();
    json["speedup"] = answer.speedup;
  }
  return json;
}

std::string answers_table(const std::vector<predict::Answer>& answers) {
  std::vector<Row> rows{{"algorithm", "ranks", "time", "of it latency", "algbw", "busbw", "limit"}};
  if (answers.front().compute) {
    rows[0].insert(rows[0].end(), {"compute", "step", "communication", "speed-up"});
  }
  for (const predict::Answer& answer : answers) {
    Row& row = rows.emplace_back(
        Row{algorithm_name(answer.question), std::to_string(answer.question.ranks),
            to_string(answer.cost.time()), to_string(answer.cost.latency),
            gigabytes_text(answer.algbw()), gigabytes_text(answer.busbw()), answer.cost.limit()});
    if (answer.compute) {
      row.insert(row.end(), {to_string(*answer.compute), to_string(answer.step()),
                             percent_text(answer.cost.time() / answer.step()),
                             fmt::format("{:.2f}x", answer.speedup)});
    }
  }
  const predict::Question& question = answers.front().question;
  return fmt::format("Predicted for {} of {}; bandwidths are per direction:\n{}",
                     to_string(question.collective), question.size,
                     align_columns(rows, "<>>>>><>>>>"));
}

}  // namespace

void Sheet::add_ports(const predict::Hardware& hardware) {
  const auto& domain = hardware.domain;
  add_rate("port_rate", hardware.link.empty() ? "port" : "port (" + hardware.link + ")",
           hardware.port_rate);
  add_count("planes", "ports a GPU", hardware.planes.value, hardware.planes.basis);
  add_count("domain", domain.value > 1 ? "GPUs in a scale-up domain" : "", domain.value,
            domain.basis);
  if (hardware.has_scale_up()) {
    add_rate("scale_up_rate", "scale-up a GPU", hardware.scale_up_rate);
  }
}

void Sheet::add_links(const predict::Hardware& hardware) {
  add_ports(hardware);
  if (hardware.domain.value > 1) {
    add_share("scale_up_efficiency", "scale-up efficiency", hardware.scale_up_efficiency);
    add_time("scale_up_latency", "scale-up latency a step", hardware.scale_up_latency);
  }
  add_share("efficiency", "efficiency", hardware.efficiency);
  add_time("latency", "latency a step", hardware.latency);
  add_ratio("oversubscription", "oversubscription", hardware.oversubscription);
}

Printout fabric_plan_printout(const predict::Hardware& hardware, const predict::PodRequest& request,
                              predict::Basis radix_basis, const std::optional<predict::Pod>& pod) {
  using enum predict::Basis;
  Sheet sheet;
  const int tiers = pod ? pod->tiers : request.tiers.value_or(2);
  sheet.add_count("radix", "ports a switch", request.radix, radix_basis);
  sheet.add_count("tiers", "tiers", tiers, request.tiers ? given : pod ? derived : assumed);
  sheet.add_count("endpoints", "endpoints that a plane can have",
                  predict::endpoints(request.radix, tiers, request.oversubscription), derived);
  if (pod) {
    add_pod(*pod, hardware, sheet);
  } else {
    sheet.add_ports(hardware);
    sheet.add_ratio("oversubscription", "oversubscription", hardware.oversubscription);
    sheet.add_rate("worst_case", "a GPU, in the worst case",
                   {request.port_rate * request.planes / request.oversubscription, derived});
  }
  Json document{{"format", 1}};
  document.update(sheet.json());
  return {sheet.table(), to_text(document)};
}

Printout collective_plan_printout(const predict::Hardware& hardware,
                                  const std::optional<predict::FittedLog>& log,
                                  const predict::CollectivePlan& plan) {
  using enum predict::Basis;
  Sheet sheet;
  sheet.add_links(hardware);
  if (const predict::Interconnect& links = plan.links; links.sites > 1) {
    sheet.add_count("sites", "sites", links.sites, given);
    sheet.add_rate("site_rate", "between sites", {links.between_sites.rate, given});
    sheet.add_time("site_latency", "fibre, one way", {links.between_sites.latency, derived});
  }
  if (plan.sharp_efficiency) {
    sheet.add_share("sharp_efficiency", "efficiency of SHARP", {*plan.sharp_efficiency, published});
  }
  if (log) {
    sheet.add("fitted_rows", log->rows, "calibrated on",
              fmt::format("{} rows of {} on {} ranks", log->rows, to_string(log->run.collective),
                          log->run.ranks),
              given);
    sheet.add_share("fit_median_error", "median error of the fit",
                    {log->fit.median_error, derived});
    sheet.add_share("fit_worst_error", "worst error of the fit", {log->fit.worst_error, derived});
  }
  Json document{{"format", 1}};
  document.update(answer_json(plan.answers.front()));
  document["inputs"] = sheet.json();
  document["rows"] = array_of(plan.answers, answer_json);
  return {sheet.table() + "\n" + answers_table(plan.answers), to_text(document)};
}

}  // namespace railyard
