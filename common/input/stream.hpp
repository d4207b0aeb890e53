// A user can name the wrong path as an input file. Reading a pipe that has no writer would hang,
// and reading /dev/zero would fill the memory. These functions open input files, and refuse such
// paths with a message that says what to do.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>

#include "common/units.hpp"

namespace railyard {

struct CloseStream {
  void operator()(std::FILE* stream) const { std::fclose(stream); }
};

using InputStream = std::unique_ptr<std::FILE, CloseStream>;

/// Opens a regular file, a terminal, or a pipe that has a writer or gets one within two seconds.
/// Throws InputError for anything else.
InputStream open_input(const std::filesystem::path& file);

/// Throws InputError, with the cause that `errno` holds.
[[noreturn]] void fail_to_read(const std::filesystem::path& file);

/// Returns the file's bytes unchanged. Throws InputError if there are more than `limit`.
std::string read_bytes(const std::filesystem::path& file, Bytes limit);

}  // namespace railyard
