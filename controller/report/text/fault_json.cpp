// Writes a fault for result.json, from its kind's keys. input/files/stored_fault.cpp reads it back.
#include "controller/model/faults/fault_type.hpp"
#include "controller/report/text/json_parts.hpp"

namespace railyard {
namespace {

struct JsonOfValue {
  const ValueRange& range;

  Json operator()(std::monostate /*unset*/) const { return nullptr; }
  Json operator()(Bytes size) const { return size.count; }
  Json operator()(BitRate rate) const { return rate.bits_per_second; }
  Json operator()(Seconds time) const { return time.count(); }
  Json operator()(const Port& port) const { return to_string(port); }
  Json operator()(const QosProfile& profile) const { return profile.name; }
  Json operator()(const std::vector<Port>& ports) const {
    return range.type == ValueType::link && !ports.empty() ? (*this)(ports.front())
                                                           : array_of(ports, *this);
  }
  Json operator()(std::int64_t number) const {
    if (range.type == ValueType::plane) {
      return plane_name(static_cast<int>(number));
    }
    return range.type == ValueType::choice ? Json(range.choices.at(number)) : Json(number);
  }
  Json operator()(const auto& plain) const { return plain; }
};

}  // namespace

Json fault_json(const Fault& fault) {
  Json json{{"kind", to_string(fault.kind)}};
  // A fault on one cable always has "link" and "direction", even if its kind takes no direction.
  if (fault.links.size() == 1) {
    json["link"] = to_string(fault.links.front());
    json["direction"] = to_string(fault.direction);
  }
  const auto write = [&](const Keys<Fault>& keys, const KeyValue& left_out) {
    for (const Key<Fault>& key : keys) {
      if (const KeyValue value = key.get(fault); value != left_out) {
        json[json_name(key.name, key.range)] = std::visit(JsonOfValue{key.range}, value);
      }
    }
  };
  // A kind's own key is null if it is not set, but an empty node and unset timing are left out.
  write(type_of(fault).keys, std::string());
  write(timing_keys(), std::monostate());
  return json;
}

}  // namespace railyard
