// Each key of an input file is declared once, as a row that gives its type, its range and the
// struct member that stores it (see model/fabric/key.hpp). These functions use those rows to read a
// TOML table into a struct, and to check each value. The reader of each kind of file then has to
// check only the rules that tie several keys together.
#pragma once

#include "controller/input/files/scenario_tables.hpp"
#include "controller/model/fabric/key.hpp"

namespace railyard {

/// Reads one value. Names of ports and nodes are looked up in `target.fabric`, and paths are
/// relative to `target.folder`. Where a port is expected, the name of a host stands for its first
/// port in `plane`, which is one of the fabric's parallel networks.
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

/// Reads a value by the type and range of another table's `key`. For example, the key `skew` of a
/// job file accepts the same values as the key `skew` of a workload.
template <typename Held, typename Owner>
Held read_like(const Value& value, const Key<Owner>& key) {
  return std::get<Held>(read_value(value, key.range));
}

/// Reads a time in the real fabric. An emulation runs `dilation` times slower, and can delay a
/// packet by at most `max_lab_delay`. So this throws InputError if the time multiplied by
/// `dilation` exceeds that limit.
Seconds read_fabric_time(const Value& value, double dilation);

}  // namespace railyard
