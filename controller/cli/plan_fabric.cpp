#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "controller/analysis/predict/sizing.hpp"
#include "controller/cli/commands.hpp"
#include "controller/cli/plan_hardware.hpp"
#include "controller/input/files/fabric_writer.hpp"
#include "controller/system/files.hpp"
#include "controller/system/progress.hpp"

namespace railyard {
namespace {

constexpr int max_radix = 4096;
constexpr int max_pod_gpus = 1 << 24;
constexpr auto derived = "derived";

int read_hosts(const PlanArguments& arguments, int rails) {
  if (const Value* hosts = arguments.find("--hosts")) {
    arguments.forbid({"--gpus"}, "and --hosts both give the size; keep one");
    return hosts->as_int(rails == 1 ? 2 : 1, max_pod_gpus / rails);
  }
  const Value& value = *arguments.find("--gpus");
  const int gpus = value.as_int(2, max_pod_gpus);
  if (gpus % rails != 0) {
    value.fail(fmt::format("{} GPUs are not whole hosts of {}; use {}", gpus, rails,
                           (gpus / rails + 1) * rails));
  }
  return gpus / rails;
}

void describe_pod(const predict::Pod& pod, const PlanHardware& hardware, Sheet& sheet) {
  const ClosSpec& spec = pod.spec;
  sheet.add_count("gpus", "GPUs", {pod.gpus, "given"});
  sheet.add_count("rails", "GPUs a host", hardware.rails);
  sheet.add_count("hosts", "hosts", {spec.hosts, derived});
  hardware.describe_ports(sheet);
  const auto add_switches = [&](const char* name, std::int64_t count) {
    const std::string each = fmt::format(" ({} a plane)", count / spec.planes);
    sheet.add(name, count, count > 0 ? name : "",
              std::to_string(count) + (spec.planes > 1 ? each : ""), derived);
  };
  add_switches("leaves", pod.leaves);
  add_switches("spines", pod.spines);
  add_switches("cores", pod.cores);
  sheet.add_count("hosts_per_leaf", "hosts a leaf", {spec.hosts_per_leaf, derived});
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
  sheet.add_share(
      "pairs_in_domain", "GPU pairs inside a domain",
      {predict::pairs_in_domain(pod.gpus, static_cast<int>(hardware.domain.value)), derived});
}

/// Both texts are checked before either is written. A file of the user's own is never replaced.
void write_fabrics(const PlanArguments& arguments, const predict::Pod& pod) {
  constexpr std::string_view heading = "# Written by `railyard plan fabric`.";
  std::vector<std::pair<const Value*, std::string>> files;
  for (const char* option : {"--output", "--twin"}) {
    const Value* file = arguments.find(option);
    if (file == nullptr) {
      continue;
    }
    if (!files.empty() && fs::absolute(files[0].first->text).lexically_normal() ==
                              fs::absolute(file->text).lexically_normal()) {
      file->fail("--output names the same file; give the twin its own");
    }
    const bool is_twin = file->key == "--twin";
    const ClosSpec spec = is_twin ? twin_of(pod) : pod.spec;
    if (const auto problem = beyond_fabric_files(spec)) {
      file->fail(*problem);
    }
    std::error_code error;
    if (fs::exists(file->text, error) &&
        !(fs::is_regular_file(file->text, error) &&
          try_read_file(file->text).value_or("").starts_with(heading))) {
      file->fail(fmt::format("{} exists, and is not a plan's; remove it, or name another file",
                             in_quotes(file->text)));
    }
    files.emplace_back(file, fmt::format("{} {} {} GPUs at {:.3g}:1.\n{}", heading,
                                         is_twin ? "A lab-sized twin of" : "A pod of", pod.gpus,
                                         pod.oversubscription, fabric_toml(spec)));
  }
  for (const auto& [file, text] : files) {
    try {
      write_file(fs::absolute(file->text), text);
    } catch (const std::exception& error) {
      file->fail(error.what());
    }
    show_progress("wrote " + file->text);
  }
}

}  // namespace

void plan_fabric(const PlanArguments& arguments) {
  PlanHardware hardware = read_hardware(arguments);
  hardware.link.clear();
  predict::PodRequest request{.rails = static_cast<int>(hardware.rails.value),
                              .planes = static_cast<int>(hardware.planes.value),
                              .oversubscription = hardware.oversubscription.value,
                              .port_rate = hardware.port_rate.value};
  const Value* radix = arguments.find("--radix");
  request.radix = radix != nullptr ? radix->as_int(2, max_radix) : request.radix;
  if (const Value* tiers = arguments.find("--tiers")) {
    request.tiers = tiers->as_int(1, 3);
  }
  if (const Value* layout = arguments.find("--layout")) {
    request.layout = static_cast<Layout>(layout->as_choice({"rail", "tor"}, "layout"));
  }
  if (hardware.domain.value > 1 && hardware.scale_up_rate.value > BitRate{}) {
    request.scale_up = {static_cast<int>(hardware.domain.value), hardware.scale_up_rate.value};
  }
  std::optional<predict::Pod> pod;
  if (arguments.find("--gpus") != nullptr || arguments.find("--hosts") != nullptr) {
    request.hosts = read_hosts(arguments, request.rails);
    pod = size_pod(request);
  } else {
    arguments.forbid({"--output", "--twin", "--platform", "--rails", "--layout", "--domain"},
                     "needs the size of the pod; add --gpus or --hosts");
  }

  Sheet sheet;
  const int tiers = pod ? pod->tiers : request.tiers.value_or(2);
  const char* chosen = pod ? derived : "assumed";
  sheet.add_count("radix", "ports a switch",
                  {request.radix, radix != nullptr ? "given" : "assumed"});
  sheet.add_count("tiers", "tiers", {tiers, request.tiers ? "given" : chosen});
  sheet.add_count("endpoints", "endpoints that a plane can have",
                  {predict::endpoints(request.radix, tiers, request.oversubscription), derived});
  if (pod) {
    describe_pod(*pod, hardware, sheet);
    if (arguments.find("--output") != nullptr || arguments.find("--twin") != nullptr) {
      hardware.require_scale_up_rate();
      write_fabrics(arguments, *pod);
    }
  } else {
    hardware.describe_ports(sheet);
    sheet.add_ratio("oversubscription", "oversubscription", hardware.oversubscription);
    sheet.add_rate("worst_case", "a GPU, in the worst case",
                   {request.port_rate * request.planes / request.oversubscription, derived});
  }
  Json document{{"format", 1}};
  document.update(sheet.json());
  print(arguments.json ? to_text(document) : sheet.table());
}

}  // namespace railyard
