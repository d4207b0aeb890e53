#include "controller/input/files/stored_fault.hpp"

#include "common/lists.hpp"
#include "controller/input/files/scenario_tables.hpp"
#include "controller/model/fabric/clos.hpp"
#include "controller/model/faults/fault_type.hpp"

namespace railyard {
namespace {

std::int64_t stored_choice(const JsonInput& json, const Names& choices) {
  const auto found = std::ranges::find(choices, json.text());
  if (found == choices.end()) {
    json.expected("one of " + join(choices, ", "));
  }
  return found - choices.begin();
}

Port stored_fault_port(const JsonInput& json) {
  const std::string text = json.text();
  const auto colon = text.find(':');
  if (colon == std::string::npos) {
    json.expected("a port, written NODE:PORT");
  }
  return {text.substr(0, colon), text.substr(colon + 1)};
}

std::int64_t stored_plane(const JsonInput& json) {
  Names planes(max_planes);
  std::ranges::generate(planes, [plane = 0]() mutable { return plane_name(plane++); });
  return stored_choice(json, planes);
}

Names stored_words(const JsonInput& json) { return transformed(json.items(), &JsonInput::text); }

std::vector<Port> stored_link_pair(const JsonInput& json) {
  const auto ends = json.items();
  if (ends.size() != 2) {
    json.expected("two ports");
  }
  return {stored_fault_port(ends[0]), stored_fault_port(ends[1])};
}

KeyValue stored_key_value(const JsonInput& json, const ValueRange& range) {
  switch (range.type) {
    case ValueType::boolean:
      return json.truth();
    case ValueType::integer:
      return static_cast<std::int64_t>(json.count());
    case ValueType::number:
      return json.number();
    case ValueType::size:
      return Bytes{json.count()};
    case ValueType::rate:
      return BitRate{json.number()};
    case ValueType::time:
    case ValueType::fabric_time:
      return Seconds{json.number()};
    case ValueType::choice:
      return stored_choice(json, range.choices);
    case ValueType::lines:
    case ValueType::command:
      return stored_words(json);
    case ValueType::qos_profile:
      return QosProfile{.name = json.text()};
    case ValueType::link:
      return std::vector{stored_fault_port(json)};
    case ValueType::link_pair:
      return stored_link_pair(json);
    case ValueType::host_port:
      return stored_fault_port(json);
    case ValueType::plane:
      return stored_plane(json);
    case ValueType::text:
    case ValueType::path:
    case ValueType::node:
    case ValueType::switch_node:
    case ValueType::router:
    case ValueType::other:
      break;
  }
  return json.text();
}

}  // namespace

Fault read_stored_fault(const JsonInput& json) {
  Fault fault{.kind = static_cast<FaultKind>(stored_choice(json["kind"], names_of(fault_types())))};
  for (const Keys<Fault>* keys : {&type_of(fault).keys, &timing_keys()}) {
    for (const Key<Fault>& key : *keys) {
      if (const JsonInput value = json[json_name(key.name, key.range)];
          value || key.presence == Presence::required) {
        key.set(fault, stored_key_value(value, key.range));
      }
    }
  }
  return fault;
}

}  // namespace railyard
