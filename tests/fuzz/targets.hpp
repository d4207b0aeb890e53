// Railyard reads many kinds of file, and no content may crash it. Each fuzz target gives arbitrary
// bytes to one reader, and then uses what the reader accepts as a command would. The only correct
// way for a target to fail is to throw InputError.
#pragma once

#include <map>
#include <string>

namespace railyard {

using FuzzTarget = void (*)(const std::string& bytes);

const std::map<std::string, FuzzTarget>& fuzz_targets();

/// Writes the files that a fuzzed input may refer to or be checked against, such as a fabric file.
/// They go into fuzz-scratch/ in the current folder.
void write_companions();

}  // namespace railyard
