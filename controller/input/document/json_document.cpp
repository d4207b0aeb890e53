#include "controller/input/document/json_document.hpp"

#include <nlohmann/json.hpp>

#include "controller/input/document/json_input.hpp"

namespace railyard {
namespace {

using nlohmann::json;

class TreeBuilder final : public json::json_sax_t {
 public:
  explicit TreeBuilder(const std::string& file) : place_{file} {}

  Value take() { return std::move(open_.front().items.front()); }

  bool null() override { return open(Value::Type::null) && close(); }
  bool boolean(bool value) override { return scalar(value ? "true" : "false"); }
  bool number_integer(std::int64_t value) override { return scalar(std::to_string(value)); }
  bool number_unsigned(std::uint64_t value) override { return scalar(std::to_string(value)); }
  bool number_float(double /*value*/, const std::string& text) override { return scalar(text); }
  bool string(std::string& text) override { return scalar(text); }
  bool binary(json::binary_t& /*bytes*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(Value::Type::table); }
  bool start_array(std::size_t /*size*/) override { return open(Value::Type::list); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(std::string& name) override {
    key_ = name;
    return true;
  }

  bool parse_error(std::size_t /*at*/, const std::string& /*token*/,
                   const json::exception& /*error*/) override {
    return false;
  }

 private:
  bool open(Value::Type type, const std::string& text = "") {
    const Value& parent = open_.back();
    const std::string name = parent.type == Value::Type::table ? key_ : parent.key;
    open_.push_back({.type = type, .place = place_, .text = text, .key = name});
    return true;
  }

  bool scalar(const std::string& text) { return open(Value::Type::untyped, text) && close(); }

  bool close() {
    open_[open_.size() - 2].items.push_back(std::move(open_.back()));
    open_.pop_back();
    return true;
  }

  Place place_;
  std::string key_;
  std::vector<Value> open_{1};  ///< The values being read. The first only holds the document.
};

}  // namespace

Value parse_json(std::string_view text, const std::string& file) {
  constexpr std::size_t max_values = 2'000'000;
  check_json_limits(text, max_values, file);
  TreeBuilder builder(file);
  if (!json::sax_parse(text, &builder)) {
    JsonInput::parse(text, file);  // This throws, and says what is wrong with the syntax.
  }
  return builder.take();
}

const Value* member(const Value& value, std::string_view key) {
  return value.type == Value::Type::table ? Table(value, "").find(key) : nullptr;
}

}  // namespace railyard
