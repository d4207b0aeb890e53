#include "controller/lab/agent/faults/active_faults.hpp"

#include <algorithm>

namespace railyard {
namespace {

using Starter = std::unique_ptr<ActiveFault> (*)(const Fault&, const LabParts&);

const std::map<FaultKind, Starter> starters{{FaultKind::config, start_config},
                                            {FaultKind::ecmp, start_ecmp},
                                            {FaultKind::flap, start_flap},
                                            {FaultKind::background, start_background}};

bool moves_routes(FaultKind kind) { return kind == FaultKind::config || kind == FaultKind::flap; }

/// Healing such a fault puts back a saved state, which undoes every later one of its kind too.
bool is_layered(FaultKind kind) { return kind == FaultKind::config || kind == FaultKind::ecmp; }

}  // namespace

bool ActiveFaults::keep_only(const std::vector<Fault>& wanted) {
  std::set<FaultKind> undone;
  std::vector<std::size_t> ended;
  for (std::size_t i = 0; i < active_.size(); ++i) {
    const Fault& fault = active_[i].first;
    if (std::ranges::count(wanted, fault) == 0 ||
        (is_layered(fault.kind) && undone.contains(fault.kind))) {
      undone.insert(fault.kind);
      ended.push_back(i);
    }
  }
  for (; !ended.empty(); ended.pop_back()) {
    const auto entry = active_.begin() + static_cast<std::ptrdiff_t>(ended.back());
    leftovers_ += entry->second->heal();
    active_.erase(entry);
  }
  return std::ranges::any_of(undone, moves_routes);
}

bool ActiveFaults::start(const std::vector<Fault>& wanted, const LabParts& lab) {
  bool routes_move = false;
  for (const Fault& fault : wanted) {
    if (starters.contains(fault.kind) &&
        std::ranges::none_of(active_, [&](const auto& entry) { return entry.first == fault; })) {
      active_.emplace_back(fault, starters.at(fault.kind)(fault, lab));
      routes_move = routes_move || moves_routes(fault.kind);
    }
  }
  return routes_move;
}

bool ActiveFaults::confirm(const Fault& fault) {
  return std::ranges::all_of(
      active_, [&](const auto& entry) { return entry.first != fault || entry.second->confirm(); });
}

bool ActiveFaults::has(FaultKind kind) const {
  return std::ranges::any_of(active_, [&](const auto& entry) { return entry.first.kind == kind; });
}

std::string ActiveFaults::take_leftovers() { return std::exchange(leftovers_, {}); }

}  // namespace railyard
