// Users describe a fabric (a network), a workload or a fault with keys, such as `spines = 4`. Many
// parts of Railyard must know each key: the readers of TOML files and of KEY=VALUE arguments, the
// writers of files, the JSON Schemas, and `railyard sweep --vary`, which repeats a run with several
// values of a key. So that they cannot disagree, each key is declared once, as a row of a table
// from which they all work:
//
//   {"spines", whole_number(0, 1024), &ClosSpec::spines, optional, bare, "Spines in each plane."}
//
// A row does not compile if it lacks a part, or if its type does not fit its member.
#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <variant>

#include "controller/model/fabric/fabric.hpp"

namespace railyard {

using Names = std::vector<std::string>;

/// The value of any key. It is std::monostate if the key is not set.
using KeyValue = std::variant<std::monostate, bool, std::int64_t, double, Bytes, BitRate, Seconds,
                              std::string, Names, Port, std::vector<Port>, QosProfile>;

enum class ValueType {
  boolean,
  integer,
  number,
  size,
  rate,
  time,
  /// One of a list of names. The order of this enum matters: a JSON Schema shows a key's default
  /// only if its type is `choice` or an earlier one.
  choice,
  text,
  path,
  lines,    ///< A list of lines, or one text with several.
  command,  ///< A program and its arguments.
  qos_profile,
  other,  ///< A form that only the key's own reader knows.
  // A value of the following types can be checked only if the fabric is known.
  fabric_time,  ///< A time in the real fabric, which a slowed-down emulation stretches.
  link,         ///< A cable, named by one of its ends.
  link_pair,
  host_port,
  node,
  switch_node,
  router,  ///< A node that runs FRR.
  plane,
};

inline constexpr double unbounded = std::numeric_limits<double>::infinity();

/// The values that a key accepts.
struct ValueRange {
  ValueType type;
  double least = 0;  ///< `least` and `most` are in bytes for a size, and in seconds for a time.
  double most = unbounded;
  Names choices;
  const char* noun = "";  ///< What a message calls a choice, as in `unknown layout "x"`.
};

/// A ValueRange that also names the C++ type in which a KeyValue holds its values, so that a row
/// can be checked against its member at compile time.
template <typename Held>
struct Values {
  ValueRange range;
};

Values<std::string> any_text();
Values<std::string> file_path();
/// Marks a key whose value has a form that only its file's reader knows, such as a nested table.
Values<std::monostate> own_form();
Values<bool> true_or_false();
Values<std::int64_t> whole_number(double least, double most);
Values<double> real_number(double least, double most);
Values<Bytes> byte_size(Bytes least, Bytes most);
Values<BitRate> bit_rate();
Values<Seconds> time_up_to(Seconds most);
/// The value is an index into `choices`, so list them in the order of the member's enumeration.
Values<std::int64_t> one_of(const char* noun, Names choices);

/// The longest time for which an emulation can delay a packet.
inline constexpr Seconds max_lab_delay{60};

enum class Presence { optional, required };

/// How `sweep --vary` names a key.
enum class SweepAs {
  qualified,  ///< The key must follow its table's name, as in `workload.hosts`.
  bare,       ///< The key may also stand alone, as in `qps`.
  /// The key may stand alone, and the name of its kind of fault also stands for it. For example,
  /// `--vary loss=1,2` varies the `percent` of a loss fault.
  amount,
};

/// Gives the type of a member, without any std::optional around it. It is only for use in decltype.
template <typename Member>
Member unwrapped(const Member&);
template <typename Member>
Member unwrapped(const std::optional<Member>&);

template <typename Owner>
struct Key {
  /// A key that is stored in one `member` of its owner, and is read without further code.
  template <typename Held, typename Member>
  Key(const char* name, const Values<Held>& values, Member member, Presence presence, SweepAs sweep,
      const char* description)
      : Key(name, values, presence, sweep, description) {
    using Stored = decltype(unwrapped(std::invoke(member, std::declval<Owner&>())));
    constexpr bool is_counted = std::is_integral_v<Stored> || std::is_enum_v<Stored>;
    static_assert(
        std::is_same_v<Held, Stored> || (std::is_same_v<Held, std::int64_t> && is_counted),
        "the key's type does not fit its member");
    set = [member](Owner& owner, const KeyValue& value) {
      std::invoke(member, owner) = static_cast<Stored>(std::get<Held>(value));
    };
    get = [member](const Owner& owner) {
      const std::optional<Stored> stored = std::invoke(member, owner);
      return stored ? KeyValue(static_cast<Held>(*stored)) : KeyValue();
    };
  }

  /// A key that has no member here. Its file's reader has special code for it, because its meaning
  /// depends on other keys.
  template <typename Held>
  Key(const char* name, const Values<Held>& values, Presence presence, SweepAs sweep,
      const char* description)
      : name(name),
        range(values.range),
        presence(presence),
        sweep(sweep),
        description(description) {}

  std::string name;
  ValueRange range;
  Presence presence;
  SweepAs sweep;
  std::string description;
  /// `set` and `get` access the key's member. Both are empty for a key that has no member.
  std::function<void(Owner&, const KeyValue&)> set;
  std::function<KeyValue(const Owner&)> get;
};

template <typename Owner>
using Keys = std::vector<Key<Owner>>;

/// Returns the row with this name. Throws std::out_of_range if there is none.
template <typename Row>
const Row& key_named(const std::vector<Row>& rows, std::string_view name) {
  return rows.at(std::ranges::find(rows, name, &Row::name) - rows.begin());
}

/// Returns a value as a user would type it, without quotes. Throws std::bad_variant_access for
/// lists and ports. No caller needs those: the text is for fabric files and for the flags of
/// railyard-trafficgen, which have neither.
std::string value_text(const KeyValue& value, const ValueRange& range);

/// Returns the key's name in result.json, where times and sizes end in their unit, as in "time_s"
/// and "size_bytes".
std::string json_name(const std::string& name, const ValueRange& range);

}  // namespace railyard
