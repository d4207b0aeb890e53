#include "controller/model/fabric/key.hpp"

namespace railyard {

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

std::string json_name(const std::string& name, const ValueRange& range) {
  if (range.type == ValueType::time || range.type == ValueType::fabric_time) {
    return name + "_s";
  }
  return range.type == ValueType::size && name != "bytes" ? name + "_bytes" : name;
}

}  // namespace railyard
