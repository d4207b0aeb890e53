// A parsed document takes many times the memory of its text, and is copied by recursion. A huge or
// deeply nested input file could therefore exhaust the memory or the stack. The readers of nested
// formats, such as JSON, share these limits to prevent that.
#pragma once

#include <cstddef>
#include <string_view>

namespace railyard {

inline constexpr int max_nesting = 32;

/// Throws InputError if the JSON nests deeper than `max_nesting` or has more than `max_values`
/// values. Call it before parsing; it does not check syntax. The message does not name the file, so
/// the caller must add that.
void check_json_limits(std::string_view text, std::size_t max_values);

}  // namespace railyard
