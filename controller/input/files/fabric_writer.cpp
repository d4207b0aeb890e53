#include "controller/input/files/fabric_writer.hpp"

#include <fmt/core.h>

namespace railyard {

std::optional<std::string> beyond_fabric_files(const ClosSpec& spec) {
  constexpr int max_uplinks = 64;
  if (spec.hosts * spec.rails > max_gpus) {
    return fmt::format("a fabric file holds at most {} GPUs; plan fewer, or write only a twin",
                       max_gpus);
  }
  if (spec.uplinks > max_uplinks || spec.spines > max_spines ||
      (spec.tiers == 3 &&
       (spec.cores > max_cores || pods_per_plane(spec) * spec.spines >= max_spines_in_plane))) {
    return "a fabric file cannot hold so many switches or parallel cables; plan with another "
           "radix, or write only a twin";
  }
  if (const int domain = spec.scale_up ? spec.scale_up->gpus : 1;
      domain % spec.rails != 0 && spec.rails % domain != 0) {
    return fmt::format(
        "domains of {} GPUs do not fit hosts of {}; make one a multiple of the other", domain,
        spec.rails);
  }
  return std::nullopt;
}

std::string fabric_toml(const ClosSpec& spec) {
  const auto rate = [](const char* key, std::optional<BitRate> value) {
    return value ? fmt::format("{} = \"{:.9g}G\"\n", key, *value / 1_Gbps) : "";
  };
  std::string text = fmt::format(
      "format = 1\nname = \"{}\"\nhosts = {}\nhosts_per_leaf = {}\nrails = {}\nplanes = {}\n"
      "layout = \"{}\"\nspines = {}\nuplinks = {}\n",
      spec.name, spec.hosts, spec.hosts_per_leaf, spec.rails, spec.planes,
      spec.layout == Layout::rail ? "rail" : "tor", spec.spines, spec.uplinks);
  text += rate("port_rate", spec.port_rate) + rate("uplink_rate", spec.uplink_rate);
  if (spec.tiers == 3) {
    text += fmt::format("tiers = 3\nleaves_per_pod = {}\ncores = {}\n", spec.leaves_per_pod,
                        spec.cores);
    if (spec.core_rate > spec.port_rate) {
      text += "# The parallel cables between a spine and a core count as one.\n";
    }
    text += rate("core_rate", spec.core_rate);
  }
  if (spec.scale_up) {
    text += fmt::format("scale_up_domain = {}\nscale_up_rate = \"{:.9g}GB/s\"\n",
                        spec.scale_up->gpus, gigabytes_per_second(spec.scale_up->rate));
  }
  return text;
}

}  // namespace railyard
