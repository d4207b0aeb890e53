#include "controller/report/text/json_parts.hpp"

namespace railyard {
namespace {

void add_timing(Json& json, const Fault& fault) {
  if (fault.at_iteration) {
    json["at_iteration"] = *fault.at_iteration;
  }
  if (fault.for_iterations) {
    json["for_iterations"] = *fault.for_iterations;
  }
  if (fault.at) {
    json["at_s"] = fault.at->count();
  }
  if (fault.duration) {
    json["duration_s"] = fault.duration->count();
  }
}

}  // namespace

Json fault_json(const Fault& fault) {
  Json json{{"kind", to_string(fault.kind)}};
  if (fault.links.size() == 1) {
    json["link"] = to_string(fault.links.front());
    json["direction"] = to_string(fault.direction);
  }
  if (!fault.node.empty()) {
    json["node"] = fault.node;
  }
  switch (fault.kind) {
    case FaultKind::rate:
      json["factor"] = fault.factor;
      break;
    case FaultKind::loss:
    case FaultKind::corrupt:
      json["percent"] = fault.percent;
      break;
    case FaultKind::delay:
      json["time_s"] = fault.time.count();
      json["jitter_s"] = fault.jitter.count();
      break;
    case FaultKind::swap:
      json["links"] = array_of(fault.links, [](const Port& port) { return to_string(port); });
      break;
    case FaultKind::plane_down:
      json["plane"] = plane_name(fault.plane);
      break;
    case FaultKind::command:
      json["apply"] = fault.apply;
      json["heal"] = fault.heal;
      break;
    case FaultKind::flap:
      json["period_s"] = fault.period.count();
      break;
    case FaultKind::mtu:
      json["bytes"] = fault.size.count;
      break;
    case FaultKind::config:
      json["vtysh"] = fault.vtysh;
      break;
    case FaultKind::ecmp:
      json["hash"] = fault.hash_ignores_ports ? Json("addresses") : Json();
      json["seed"] = or_null(fault.hash_seed);
      break;
    case FaultKind::background:
      json.update(Json{{"from", to_string(fault.from)},
                       {"to", to_string(fault.to)},
                       {"size_bytes", fault.size.count},
                       {"period_s", fault.period.count()}});
      break;
    case FaultKind::straggler:
      json["rank"] = fault.rank;
      json["time_s"] = fault.time.count();
      break;
    case FaultKind::qos:
      json["profile"] = fault.profile.value().name;
      break;
    case FaultKind::down:
    case FaultKind::blackhole:
    case FaultKind::switch_down:
    case FaultKind::pause_storm:
      break;
  }
  add_timing(json, fault);
  return json;
}

}  // namespace railyard
