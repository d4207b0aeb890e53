#include "controller/input/document/json_input.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cmath>

#include "common/errors.hpp"
#include "common/input_limits.hpp"
#include "common/numbers.hpp"
#include "common/text.hpp"
#include "controller/input/document/input_file.hpp"

namespace railyard {

using nlohmann::json;

void check_json_limits(std::string_view text, std::size_t max_values, const std::string& file) {
  try {
    check_json_limits(text, max_values);
  } catch (const InputError& error) {
    fail_at({file}, error.what());
  }
}

struct JsonInput::Document {
  std::string file;
  json root;
};

JsonInput::JsonInput(std::shared_ptr<const Document> document, const json* value, std::string path)
    : document_(std::move(document)),
      value_(value != nullptr && value->is_null() ? nullptr : value),
      path_(std::move(path)) {}

JsonInput JsonInput::parse(std::string_view text, const std::string& file, std::size_t max_values) {
  if (trim(text).empty()) {
    fail_at({file}, "the file is empty; copy it again, or repeat the run that wrote it");
  }
  check_json_limits(text, max_values, file);
  try {
    const auto document = std::make_shared<Document>(file, json::parse(text));
    return {document, &document->root, ""};
  } catch (const json::exception& error) {
    const auto* const syntax = dynamic_cast<const json::parse_error*>(&error);
    const std::string_view read = text.substr(0, syntax != nullptr ? syntax->byte - 1 : 0);
    const std::string_view cause = error.what();
    fail_at(
        {file, syntax != nullptr ? static_cast<int>(std::ranges::count(read, '\n')) + 1 : 0},
        read.size() == text.size()
            ? "the JSON is cut short; copy the file again, or repeat the run that wrote it"
            : fmt::format("the JSON is damaged: {}; use the file as it was written",
                          in_quotes(cause.substr(cause.find(syntax != nullptr ? ':' : ']') + 2))));
  }
}

JsonInput JsonInput::operator[](const std::string& key) const {
  if (value_ != nullptr && !value_->is_object()) {
    expected("an object");
  }
  return {document_, has(key) ? &value_->at(key) : nullptr,
          path_.empty() ? key : path_ + "." + key};
}

bool JsonInput::has(const std::string& key) const {
  return value_ != nullptr && value_->contains(key);
}

std::vector<JsonInput> JsonInput::items() const {
  if (value_ == nullptr || !value_->is_array()) {
    expected("an array");
  }
  std::vector<JsonInput> all;
  for (const json& item : *value_) {
    all.push_back({document_, &item, fmt::format("{}[{}]", path_, all.size())});
  }
  return all;
}

std::vector<JsonInput> JsonInput::items_if_any() const {
  return value_ != nullptr ? items() : std::vector<JsonInput>();
}

std::vector<std::string> JsonInput::keys() const {
  if (value_ == nullptr || !value_->is_object()) {
    expected("an object");
  }
  std::vector<std::string> all;
  for (auto entry = value_->begin(); entry != value_->end(); ++entry) {
    all.push_back(entry.key());
  }
  return all;
}

std::string JsonInput::text() const {
  if (value_ == nullptr || !value_->is_string()) {
    expected("text");
  }
  return value_->get<std::string>();
}

bool JsonInput::truth() const {
  if (value_ == nullptr || !value_->is_boolean()) {
    expected("true or false");
  }
  return value_->get<bool>();
}

double JsonInput::number() const {
  if (value_ != nullptr && value_->is_number()) {
    return value_->get<double>();
  }
  const std::optional<double> written = to_number<double>(trim(shown()));
  if (!written) {
    expected("a number");
  }
  return *written;
}

std::optional<double> JsonInput::number_if_any() const {
  return value_ != nullptr ? std::optional(number()) : std::nullopt;
}

std::uint64_t JsonInput::count() const {
  // Tools that pass JSON on may write 4096 as 4096.0 or "4096".
  const auto whole = to_number<std::uint64_t>(trim(shown()));
  if (!whole) {
    expected("a whole number from 0");
  }
  return *whole;
}

int JsonInput::integer() const {
  const double value = number();
  if (value != std::floor(value) || std::abs(value) > 1e9) {
    expected("a whole number");
  }
  return static_cast<int>(value);
}

std::string JsonInput::shown() const {
  if (value_ == nullptr) {
    return "";
  }
  if (value_->is_number_float()) {
    return fmt::format("{}", value_->get<double>());
  }
  return value_->is_string() ? value_->get<std::string>() : value_->dump();
}

void JsonInput::expected(std::string_view kind) const {
  fail_at({document_->file}, "{} should be {}, but is {}; use the file as it was written",
          path_.empty() ? "the document" : path_, kind,
          value_ != nullptr ? in_quotes(shown()) : "missing");
}

}  // namespace railyard
