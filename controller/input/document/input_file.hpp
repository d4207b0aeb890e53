// Reads a user's file, and says where in it something is wrong.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "common/input/stream.hpp"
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

/// Drops a byte-order mark and a Markdown fence around the whole, and makes every line end in LF.
/// Refuses UTF-16 and binary data.
std::string clean_text(std::string_view bytes, const std::string& file);

std::string read_text(const std::filesystem::path& file, Bytes limit);

}  // namespace railyard
