// An error in a user's input must say where it is. A Place is that position, in a file or on the
// command line.
#pragma once

#include <fmt/core.h>

#include "common/text.hpp"

namespace railyard {

struct Place {
  std::string file;  ///< The file's name, or the argument if the input is a command line.
  int line = 0;      ///< Lines and columns count from 1, and are 0 if unknown.
  int column = 0;
};

/// Returns "file:line:column", without the parts that are unknown.
std::string to_string(const Place& place);

/// Throws an InputError that reads "place: problem". `problem` should give both the cause and the
/// remedy.
[[noreturn]] void fail_at(const Place& place, std::string_view problem);
/// Formats the problem as fmt::format does. A problem without arguments is never taken as a format.
template <typename... Args>
  requires(sizeof...(Args) > 0)
[[noreturn]] void fail_at(const Place& place, fmt::format_string<Args...> format, Args&&... args) {
  fail_at(place, fmt::vformat(format, fmt::make_format_args(args...)));
}

}  // namespace railyard
