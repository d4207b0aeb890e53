// Aligns text for a terminal.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace railyard {

using Row = std::vector<std::string>;

/// `alignment` has a "<" or a ">" for each column.
std::string align_columns(const std::vector<Row>& rows, std::string_view alignment);

}  // namespace railyard
