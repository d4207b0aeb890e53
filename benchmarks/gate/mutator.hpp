// Makes seeded changes to a fabric's rendered FRR configs, of the kinds that a pull request brings.
// Each change touches one switch and does one thing, although a filter takes several lines to
// write.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "controller/model/fabric/lab_source.hpp"

namespace railyard {

struct Change {
  std::string kind;
  /// True if the change is written to leave routing as it is. The others only look harmful, and the
  /// benchmark measures whether they are.
  bool harmless = false;
  std::string node;
  std::string config;       ///< The node's whole config after the change.
  std::string description;  ///< The lines that were written or deleted.
  /// The numbers of the lines that do the harm or apply it. A deletion has none.
  std::set<int> lines;
};

/// Returns changes that all differ from each other, with the harmless ones spread among them.
std::vector<Change> draw_changes(const LabSource& lab, std::uint64_t seed, std::size_t suspect,
                                 std::size_t harmless);

}  // namespace railyard
