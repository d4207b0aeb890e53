// Users give Railyard settings in TOML, in YAML, and as KEY=VALUE words on the command line. All
// three are parsed into one kind of tree, in which every value knows its file and line. One set of
// accessors then checks types and ranges, so that errors read the same in every format.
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

/// The error for a key or a choice that is not among the `valid` names. Tests use `valid` to check
/// that the published JSON schemas allow the same names as the readers.
struct UnknownName : InputError {
  UnknownName(const Place& place, const std::string& problem, Names names)
      : InputError(to_string(place) + ": " + problem), valid(std::move(names)) {}
  Names valid;
};

/// One node of the tree: a scalar, a list or a table. The `as_` accessors throw InputError if the
/// value has the wrong type or is out of range.
struct Value {
  /// A YAML scalar is `untyped`: the accessor decides how to read its text. A `word` comes from the
  /// command line. It is untyped too, and can also be read as a comma-separated list. `other` is a
  /// TOML boolean, date or time.
  enum class Type { null, integer, real, string, untyped, word, other, list, table };

  Type type = Type::null;
  Place place;
  std::string text;          ///< A scalar's value, as text.
  std::vector<Value> items;  ///< A list's items or a table's entries, in the file's order.
  std::string key;           ///< The value's key. A list's items have the key of the list.
  Place key_place;

  [[noreturn]] void fail(std::string_view problem) const { fail_at(place, problem); }
  template <typename... Args>
    requires(sizeof...(Args) > 0)
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    fail(fmt::vformat(format, fmt::make_format_args(args...)));
  }

  [[nodiscard]] const std::string& as_string() const;
  [[nodiscard]] std::int64_t as_int64(std::int64_t least, std::int64_t most = INT64_MAX) const;
  [[nodiscard]] int as_int(int least, int most) const;
  [[nodiscard]] bool as_bool() const;
  [[nodiscard]] double as_number(double least, double most) const;
  [[nodiscard]] Bytes as_bytes(Bytes least, Bytes most) const;
  [[nodiscard]] BitRate as_rate() const;
  [[nodiscard]] Seconds as_time(Seconds most) const;
  [[nodiscard]] std::vector<Value> as_list() const;
  /// Returns the index of this value in `names`. If no name matches exactly, it compares again
  /// without regard to letter case, "-" and "_". `what` says in an error what is being chosen, such
  /// as "link type".
  [[nodiscard]] std::size_t as_choice(const Names& names, std::string_view what) const;
};

/// Changes a file's content after it is parsed and before it is checked.
using DocumentEdit = std::function<void(Value& document)>;

/// A view of a Value that is a table, which must outlive the view. A key without a value counts as
/// absent.
class Table {
 public:
  /// `what` names the table in messages, as in "a workload".
  Table(const Value& value, std::string what);

  /// Throws UnknownName if the table has a key that is not in `known`.
  void allow(const Names& known) const;

  /// Returns null if the key is absent.
  [[nodiscard]] const Value* find(std::string_view key) const;
  /// Throws InputError if the key is absent.
  [[nodiscard]] const Value& at(std::string_view key) const;
  /// Returns the place of the key's value, or that of the table if the key is absent.
  [[nodiscard]] const Place& place_of(std::string_view key) const;
  [[nodiscard]] const std::vector<Value>& entries() const { return value_->items; }

  /// `read_int` and `read_bool` store the key's value in `target`, and leave `target` alone if the
  /// key is absent.
  template <typename Target>
  void read_int(std::string_view key, Target& target, int least, int most) const {
    if (const Value* value = find(key)) {
      target = value->as_int(least, most);
    }
  }

  void read_bool(std::string_view key, bool& target) const;
  /// Throws InputError if the table has any of `keys`. The message is the key's name followed by
  /// `reason`.
  void forbid(const Names& keys, std::string_view reason) const;

 private:
  const Value* value_;
  std::string what_;
};

/// Throws InputError if the file's `format` key gives a version other than 1.
void check_format(const Table& file);

inline constexpr Bytes max_yaml_size = 16_MiB;

Value parse_toml(std::string_view text, const std::string& file);
Value read_toml(const std::filesystem::path& file);
/// Parses YAML, and expands its aliases and merge keys ("<<").
Value parse_yaml(const std::string& text, const std::string& file);
/// Makes a table from KEY=VALUE words. These words come from no file, so an error about the table
/// as a whole begins with `what` in place of a file's name.
Value parse_words(const std::vector<std::string>& words, const std::string& what);

}  // namespace railyard
