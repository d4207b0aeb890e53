// JSON that another program wrote may lack a key, or hold the wrong type there. A JsonInput
// remembers the path to each value, so that an error can say which key of which file is not as
// expected.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace railyard {

/// Refuses JSON that is too deep or too large to parse safely, with a message that names the file.
void check_json_limits(std::string_view text, std::size_t max_values, const std::string& file);

/// A value of a document, or the absence of one. Every failure is an InputError.
class JsonInput {
 public:
  static JsonInput parse(std::string_view text, const std::string& file);

  /// Absent for a missing key, for null, and for any key of an absent value.
  JsonInput operator[](const std::string& key) const;
  explicit operator bool() const { return value_ != nullptr; }
  [[nodiscard]] bool has(const std::string& key) const;

  [[nodiscard]] std::vector<JsonInput> items() const;
  /// Empty if absent.
  [[nodiscard]] std::vector<JsonInput> items_if_any() const;
  [[nodiscard]] std::vector<std::string> keys() const;
  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool truth() const;
  /// nccl-tests writes some numbers as text: "nan" and "    -1".
  [[nodiscard]] double number() const;
  [[nodiscard]] std::optional<double> number_if_any() const;
  [[nodiscard]] std::uint64_t count() const;
  [[nodiscard]] int integer() const;
  /// Any value as a message would show it; empty if absent.
  [[nodiscard]] std::string shown() const;
  /// Refuses this value, and says that it should be of the given `kind`.
  [[noreturn]] void expected(std::string_view kind) const;

 private:
  struct Document;
  JsonInput(std::shared_ptr<const Document> document, const nlohmann::json* value,
            std::string path);

  std::shared_ptr<const Document> document_;
  const nlohmann::json* value_;
  std::string path_;
};

}  // namespace railyard
