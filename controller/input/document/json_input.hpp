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

/// A value in a JSON document, or the absence of one. The accessors throw InputError if the value
/// has the wrong type. Most also throw if it is absent.
class JsonInput {
 public:
  static JsonInput parse(std::string_view text, const std::string& file,
                         std::size_t max_values = 20'000'000);

  /// Returns an object's member. The result is absent if the key is missing, if its value is null,
  /// or if this value is itself absent.
  JsonInput operator[](const std::string& key) const;
  explicit operator bool() const { return value_ != nullptr; }
  [[nodiscard]] bool has(const std::string& key) const;

  [[nodiscard]] std::vector<JsonInput> items() const;
  /// Returns an array's items, or no items if the value is absent.
  [[nodiscard]] std::vector<JsonInput> items_if_any() const;
  [[nodiscard]] std::vector<std::string> keys() const;
  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool truth() const;
  /// Returns a number. It also accepts one written as text, because the nccl-tests benchmarks write
  /// "nan" and "    -1".
  [[nodiscard]] double number() const;
  [[nodiscard]] std::optional<double> number_if_any() const;
  /// Returns a whole number that is 0 or more.
  [[nodiscard]] std::uint64_t count() const;
  [[nodiscard]] int integer() const;
  /// Returns a value of any type as text, or an empty string if it is absent.
  [[nodiscard]] std::string shown() const;
  /// Throws an InputError which says that this value should be `kind`, such as "an array".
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
