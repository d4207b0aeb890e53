// TOML, YAML and KEY=VALUE words all become one kind of tree, whose every value knows its place.
// One set of accessors then checks types and ranges, and words every complaint the same way.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "common/errors.hpp"
#include "common/input_limits.hpp"
#include "common/text.hpp"
#include "common/units.hpp"
#include "controller/input/document/input_file.hpp"

namespace railyard {

/// A key or a choice that is none of the `valid` ones. The schemas are tested against these.
struct UnknownName : InputError {
  UnknownName(const Place& place, const std::string& problem, Names names)
      : InputError(to_string(place) + ": " + problem), valid(std::move(names)) {}
  Names valid;
};

/// The accessors throw InputError for a value of the wrong type or out of range.
struct Value {
  /// YAML scalars are `untyped`. So is a command line's `word`, which may also be a comma list.
  enum class Type { null, integer, real, string, untyped, word, other, list, table };

  Type type = Type::null;
  Place place;
  std::string text;          ///< Of any scalar.
  std::vector<Value> items;  ///< Of a list, or of a table, in the file's order.
  std::string key;           ///< The nearest key above this value.
  Place key_place;

  [[noreturn]] void fail(std::string_view problem) const { fail_at(place, problem); }

  [[nodiscard]] const std::string& as_string() const;
  [[nodiscard]] std::int64_t as_int64(std::int64_t least, std::int64_t most = INT64_MAX) const;
  [[nodiscard]] int as_int(int least, int most) const;
  [[nodiscard]] bool as_bool() const;
  [[nodiscard]] double as_number(double least, double most) const;
  [[nodiscard]] Bytes as_bytes(Bytes least, Bytes most) const;
  [[nodiscard]] BitRate as_rate() const;
  [[nodiscard]] Seconds as_time(Seconds most) const;
  [[nodiscard]] std::vector<Value> as_list() const;
  /// The index of this value in `names`. Letter case, "-" and "_" matter only to settle a tie.
  [[nodiscard]] std::size_t as_choice(const Names& names, std::string_view what) const;
};

/// Changes a file's content after it is parsed and before it is checked.
using DocumentEdit = std::function<void(Value& document)>;

/// A view of a table. A key without a value counts as absent.
class Table {
 public:
  /// `what` names the table in messages: "a workload".
  Table(const Value& value, std::string what);

  /// Refuses every key but the `known`.
  void allow(const Names& known) const;

  [[nodiscard]] const Value* find(std::string_view key) const;
  [[nodiscard]] const Value& at(std::string_view key) const;
  /// The key's own place, or else the table's.
  [[nodiscard]] const Place& place_of(std::string_view key) const;
  [[nodiscard]] const std::vector<Value>& entries() const { return value_->items; }

  /// Leaves `target` alone if the key is absent.
  template <typename Target>
  void read_int(std::string_view key, Target& target, int least, int most) const {
    if (const Value* value = find(key)) {
      target = value->as_int(least, most);
    }
  }

  void read_bool(std::string_view key, bool& target) const;
  /// Refuses each of these keys, with the `reason` after its name.
  void forbid(const Names& keys, std::string_view reason) const;

 private:
  const Value* value_;
  std::string what_;
};

/// Refuses a `format` other than 1.
void check_format(const Table& file);

inline constexpr Bytes max_yaml_size = 16_MiB;

Value parse_toml(std::string_view text, const std::string& file);
Value read_toml(const std::filesystem::path& file);
/// Expands aliases and merge keys.
Value parse_yaml(const std::string& text, const std::string& file);
/// `what` stands as the place of the table as a whole.
Value parse_words(const std::vector<std::string>& words, const std::string& what);

}  // namespace railyard
