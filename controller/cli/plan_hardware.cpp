#include "controller/cli/plan_hardware.hpp"

#include <fmt/core.h>

#include <array>

#include "common/errors.hpp"
#include "controller/input/files/platform_file.hpp"
#include "controller/model/fabric/clos.hpp"

namespace railyard {
namespace {

struct LinkKind {
  BitRate rate;
  Seconds hop{};
  double efficiency = 1;
};

// RoCE sustains 60 to 90% of its rate, and an Ethernet hop takes 400 to 600 ns. InfiniBand is NDR,
// and NVLink is Blackwell's, for which neither latency nor efficiency is published.
const Names link_names{"roce", "infiniband", "nvlink"};
constexpr std::array link_kinds{LinkKind{400_Gbps, Seconds{500e-9}, 0.85},
                                LinkKind{400_Gbps, Seconds{100e-9}, 0.9}, LinkKind{7200_Gbps}};
/// Leaf, spine and leaf.
constexpr int switches_on_path = 3;

Value without_suffix(Value value, std::string_view suffix) {
  if (value.text.ends_with(suffix)) {
    value.text.resize(value.text.size() - suffix.size());
  }
  return value;
}

double read_share(const Value& value) {
  if (value.text.ends_with('%')) {
    return without_suffix(value, "%").as_number(0.1, 100) / 100;
  }
  return value.as_number(0.001, 1);
}

void read_link(const PlanArguments& arguments, PlanHardware& hardware) {
  const Value* link = arguments.find("--link");
  if (link == nullptr && arguments.find("--platform") == nullptr) {
    return;
  }
  const std::size_t index = link != nullptr ? link->as_choice(link_names, "link") : 0;
  hardware.link = link_names[index];
  hardware.port_rate = {link_kinds.at(index).rate, link != nullptr ? "published" : "assumed"};
  hardware.efficiency = {link_kinds.at(index).efficiency};
  hardware.latency = {link_kinds.at(index).hop * switches_on_path};
  if (hardware.link == "nvlink") {
    arguments.forbid({"--platform", "--domain", "--scale-up-rate"},
                     "does not go with --link nvlink, which puts all ranks in one domain; name the "
                     "link between domains, or leave one of them out");
  }
}

}  // namespace

PlanHardware read_hardware(const PlanArguments& arguments) {
  PlanHardware hardware;
  read_link(arguments, hardware);
  const Value* name = arguments.find("--platform");
  const Value document =
      name != nullptr ? read_platform(*name, {}) : Value{.type = Value::Type::table};
  const Table platform(document, "a platform");
  std::string basis = "given";
  if (const Value* figures = platform.find("figures")) {
    const Names bases{"published", "preliminary"};
    basis = bases[figures->as_choice(bases, "kind of figures")];
  }
  const auto read = [&](auto& figure, const char* option, const char* key, auto parse) {
    if (const Value* given = arguments.find(option)) {
      figure = {parse(*given), "given"};
    } else if (const Value* own = platform.find(key)) {
      figure = {parse(*own), basis};
    }
  };
  const auto count = [](int most) {
    return [most](const Value& value) { return value.as_int(1, most); };
  };
  const auto rate = [](const Value& value) { return value.as_rate(); };
  const auto time = [](const Value& value) { return value.as_time(Seconds{60}); };
  read(hardware.rails, "--rails", "rails", count(max_rails));
  read(hardware.planes, "--planes", "planes", count(max_planes));
  read(hardware.port_rate, "--rate", "port_rate", rate);
  read(hardware.scale_up_rate, "--scale-up-rate", "scale_up_rate", rate);
  if (hardware.scale_up_rate.value > BitRate{}) {
    hardware.domain = hardware.rails;
  }
  read(hardware.domain, "--domain", "scale_up_domain", count(max_gpus));
  if (hardware.domain.value == 1) {
    arguments.forbid({"--scale-up-rate", "--scale-up-efficiency", "--scale-up-latency"},
                     "needs a scale-up domain; add --domain, such as --domain 8");
  }
  read(hardware.oversubscription, "--oversubscription", "",
       [](const Value& value) { return without_suffix(value, ":1").as_number(1, 1000); });
  read(hardware.efficiency, "--efficiency", "", read_share);
  read(hardware.latency, "--latency", "", time);
  read(hardware.scale_up_efficiency, "--scale-up-efficiency", "", read_share);
  read(hardware.scale_up_latency, "--scale-up-latency", "", time);
  return hardware;
}

void PlanHardware::require_scale_up_rate() const {
  if (domain.value > 1 && scale_up_rate.value == BitRate{}) {
    throw InputError(fmt::format(
        "the scale-up domain of {} GPUs has no rate; add --scale-up-rate, such as 450GB/s",
        domain.value));
  }
}

predict::Interconnect PlanHardware::interconnect() const {
  require_scale_up_rate();
  return {.fabric = {port_rate.value * static_cast<double>(planes.value), latency.value,
                     efficiency.value},
          .oversubscription = oversubscription.value,
          .domain = static_cast<int>(domain.value),
          .scale_up = {scale_up_rate.value, scale_up_latency.value, scale_up_efficiency.value}};
}

void PlanHardware::describe_ports(Sheet& sheet) const {
  sheet.add_rate("port_rate", link.empty() ? "port" : "port (" + link + ")", port_rate);
  sheet.add_count("planes", "ports a GPU", planes);
  sheet.add_count("domain", domain.value > 1 ? "GPUs in a scale-up domain" : "", domain);
  if (domain.value > 1 && scale_up_rate.value > BitRate{}) {
    sheet.add_rate("scale_up_rate", "scale-up a GPU", scale_up_rate);
  }
}

void PlanHardware::describe_links(Sheet& sheet) const {
  describe_ports(sheet);
  if (domain.value > 1) {
    sheet.add_share("scale_up_efficiency", "scale-up efficiency", scale_up_efficiency);
    sheet.add_time("scale_up_latency", "scale-up latency a step", scale_up_latency);
  }
  sheet.add_share("efficiency", "efficiency", efficiency);
  sheet.add_time("latency", "latency a step", latency);
  sheet.add_ratio("oversubscription", "oversubscription", oversubscription);
}

}  // namespace railyard
