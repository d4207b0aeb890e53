// Every site titles the columns of its cabling spreadsheet differently: "Source Device", "A-Node
// Name", "Host NIC". `cable_columns` finds the columns that hold the node and the port at each end
// of a cable, whatever they are called.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace railyard {

/// The indexes of a sheet's columns. Each array has one index for each end of the cable.
struct CableColumns {
  std::array<std::size_t, 2> nodes{};
  /// This is absent if the sheet has no port columns, and its node columns hold NODE:PORT.
  std::optional<std::array<std::size_t, 2>> ports;
  std::optional<std::size_t> enabled;  ///< The column that says whether a cable is in use.
};

/// Returns nothing unless the row's titles describe exactly two ends of a cable.
std::optional<CableColumns> cable_columns(const std::vector<std::string>& header);

}  // namespace railyard
