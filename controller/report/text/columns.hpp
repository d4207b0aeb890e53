// Many commands print a table to the terminal. This pads the cells with spaces, so that the columns
// line up.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace railyard {

using Row = std::vector<std::string>;

/// Returns one line for each row. `alignment` has one character for each column: "<" aligns it
/// left, and ">" aligns it right. A row may have fewer cells than there are columns.
std::string align_columns(const std::vector<Row>& rows, std::string_view alignment);

}  // namespace railyard
