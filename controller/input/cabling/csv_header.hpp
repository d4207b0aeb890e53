// Every site titles the columns of its cabling sheet differently: "Source Device", "A-Node Name",
// "Host NIC". This finds the columns of the two nodes and the two ports, whatever they are called.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace railyard {

struct CableColumns {
  std::array<std::size_t, 2> nodes{};
  /// Absent where a cell of `nodes` holds NODE:PORT.
  std::optional<std::array<std::size_t, 2>> ports;
  std::optional<std::size_t> enabled;
};

/// Absent unless the cells name exactly two ends.
std::optional<CableColumns> cable_columns(const std::vector<std::string>& header);

}  // namespace railyard
