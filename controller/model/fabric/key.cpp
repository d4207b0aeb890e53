#include "controller/model/fabric/key.hpp"

#include <fmt/core.h>

namespace railyard {

Values<std::string> any_text() { return {{ValueType::text}}; }

Values<std::string> file_path() { return {{ValueType::path}}; }

Values<std::monostate> own_form() { return {{ValueType::other}}; }

Values<bool> true_or_false() { return {{ValueType::boolean}}; }

Values<std::int64_t> whole_number(double least, double most) {
  return {{ValueType::integer, least, most}};
}

Values<double> real_number(double least, double most) { return {{ValueType::number, least, most}}; }

Values<Bytes> byte_size(Bytes least, Bytes most) {
  return {{ValueType::size, static_cast<double>(least.count), static_cast<double>(most.count)}};
}

Values<BitRate> bit_rate() { return {{ValueType::rate}}; }

Values<Seconds> time_up_to(Seconds most) { return {{ValueType::time, 0, most.count()}}; }

Values<std::int64_t> one_of(const char* noun, Names choices) {
  return {{.type = ValueType::choice, .choices = std::move(choices), .noun = noun}};
}

std::string value_text(const KeyValue& value, const ValueRange& range) {
  switch (range.type) {
    case ValueType::boolean:
      return std::get<bool>(value) ? "true" : "false";
    case ValueType::integer:
      return std::to_string(std::get<std::int64_t>(value));
    case ValueType::number:
      return fmt::format("{}", std::get<double>(value));
    case ValueType::size:
      return std::to_string(std::get<Bytes>(value).count);
    case ValueType::rate:
      return fmt::format("{:.9g}G", std::get<BitRate>(value) / 1_Gbps);
    case ValueType::time:
      return fmt::format("{}s", std::get<Seconds>(value).count());
    case ValueType::choice:
      return range.choices.at(std::get<std::int64_t>(value));
    default:
      return std::get<std::string>(value);
  }
}

std::string json_name(const std::string& name, const ValueRange& range) {
  if (range.type == ValueType::time || range.type == ValueType::fabric_time) {
    return name + "_s";
  }
  return range.type == ValueType::size && name != "bytes" ? name + "_bytes" : name;
}

}  // namespace railyard
