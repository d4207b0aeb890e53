// An error in a user's input must say where it is. A Place is that position, in a file or on the
// command line.
#pragma once

#include "common/text.hpp"

namespace railyard {

struct Place {
  std::string file;  ///< Or the word of a command line.
  int line = 0;      ///< From 1; 0 where there is none.
  int column = 0;
};

/// "file:line:column", as far as they are known.
std::string to_string(const Place& place);

/// Throws InputError. `problem` is the cause and the remedy.
[[noreturn]] void fail_at(const Place& place, std::string_view problem);

}  // namespace railyard
