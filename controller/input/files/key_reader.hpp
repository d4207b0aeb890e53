// Reads the keys of a table from their rows (see model/fabric/key.hpp), and checks each value's
// type and range. A file's own reader is left with the rules that tie several keys together.
#pragma once

#include "controller/input/files/scenario_tables.hpp"
#include "controller/model/fabric/key.hpp"

namespace railyard {

/// Reads one value. Ports, nodes and paths are looked up in the `target`. The name of a host stands
/// for its first port in the `plane`.
KeyValue read_value(const Value& value, const ValueRange& range, const RunTarget& target = {},
                    int plane = 0);

/// Reads a key into its member of `owner`. Throws InputError if the table lacks the key.
template <typename Owner>
void read_key(const Table& table, const Key<Owner>& key, Owner& owner, const RunTarget& target = {},
              int plane = 0) {
  key.set(owner, read_value(table.at(key.name), key.range, target, plane));
}

/// Reads every key that has a member, in the order of the rows.
template <typename Row, typename Owner>
void read_keys(const Table& table, const std::vector<Row>& rows, Owner& owner,
               const RunTarget& target = {}, int plane = 0) {
  for (const Key<Owner>& key : rows) {
    if (key.set && (key.presence == Presence::required || table.find(key.name) != nullptr)) {
      read_key(table, key, owner, target, plane);
    }
  }
}

/// Reads a value by the type and range of another table's `key`. For example, a job file's `skew`
/// is read like a workload's.
template <typename Held, typename Owner>
Held read_like(const Value& value, const Key<Owner>& key) {
  return std::get<Held>(read_value(value, key.range));
}

/// Reads a time in the real fabric. An emulation multiplies it by `dilation`, so this throws
/// InputError if the product is more than `max_lab_delay`.
Seconds read_fabric_time(const Value& value, double dilation);

}  // namespace railyard
