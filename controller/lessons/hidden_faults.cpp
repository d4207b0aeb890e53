#include "controller/lessons/hidden_faults.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "common/errors.hpp"
#include "controller/input/files/scenario_tables.hpp"
#include "controller/model/faults/random_faults.hpp"

namespace railyard {
namespace {

constexpr std::uint64_t pool_seed = 7;
constexpr std::size_t faults_of_a_kind = 8;
constexpr int most_draws = 10'000;

/// Returns true if a few pings or one benchmark would show the fault beyond doubt.
bool is_plain_to_see(const Fault& fault, const Fabric& fabric) {
  const auto plane = [&](const Port& port) {
    return plane_of(fabric, *find_cable(fabric.cables, port));
  };
  switch (fault.kind) {
    case FaultKind::rate:
      return fault.factor >= 0.2 && fault.factor <= 0.5;
    case FaultKind::loss:
    case FaultKind::corrupt:
      return fault.percent >= 3;
    case FaultKind::swap:
      // Inside a plane, swapped uplinks can leave a fabric as good as the planned one.
      return plane(fault.links[0]) != plane(fault.links[1]);
    default:
      return true;
  }
}

std::vector<Fault> draw_kind(FaultDraw& draw, const std::string& kind, const Fabric& fabric) {
  std::vector<Fault> faults;
  std::set<std::string> taken;
  for (int draws = 0; faults.size() < faults_of_a_kind && draws < most_draws; ++draws) {
    const Value document = parse_toml(
        fmt::format(R"(fault = {{ kind = "{}", {} }})", kind, draw.draw(kind).table), "the pool");
    const Fault fault = read_fault(document.items.front(), {.fabric = &fabric});
    const auto places = places_of(fault, fabric);
    if (is_plain_to_see(fault, fabric) &&
        std::ranges::find_first_of(places, taken) == places.end()) {
      taken.insert(places.begin(), places.end());
      faults.push_back(fault);
    }
  }
  return faults;
}

}  // namespace

const std::vector<std::string>& hidden_kinds() {
  static const std::vector<std::string> kinds{"down", "blackhole", "swap",    "mtu",   "delay",
                                              "rate", "loss",      "corrupt", "config"};
  return kinds;
}

std::vector<Fault> fault_pool(const Fabric& fabric) {
  FaultDraw draw(fabric, pool_seed);
  std::vector<Fault> left;
  for (const std::string& kind : hidden_kinds()) {
    std::ranges::move(draw_kind(draw, kind, fabric), std::back_inserter(left));
  }
  // The worked example, a slow cable between two switches, comes first.
  auto next = std::ranges::find_if(left, [&](const Fault& fault) {
    return fault.kind == FaultKind::rate &&
           !is_host(fabric, find_cable(fabric.cables, fault.links[0])->a.node);
  });
  // The other faults are shuffled, so that a seed says nothing of its fault's kind. std::shuffle is
  // not used, because its order differs between standard libraries.
  std::vector<Fault> pool;
  while (next != left.end()) {
    pool.push_back(*next);
    left.erase(next);
    next = left.empty() ? left.end() : std::ranges::find(left, draw.pick(left));
  }
  if (pool.size() < 2) {
    throw InputError("fabric \"{}\" has no room for hidden faults: give it leaves and spines",
                     fabric.name);
  }
  return pool;
}

const Fault& fault_for_seed(const std::vector<Fault>& pool, std::int64_t seed) {
  return pool.at(seed == 0 ? 0 : 1 + static_cast<std::size_t>(seed - 1) % (pool.size() - 1));
}

std::vector<std::string> places_of(const Fault& fault, const Fabric& fabric) {
  if (fault.links.empty()) {
    return {fault.node};
  }
  std::vector<std::string> places;
  for (const Port& port : fault.links) {
    const Cable& cable = *find_cable(fabric.cables, port);
    places.insert(places.end(), {to_string(cable.a), to_string(cable.b)});
  }
  return places;
}

}  // namespace railyard
