// For a program that insists on a file which this kernel does not have.
#pragma once

#include "controller/system/process.hpp"

namespace railyard {

/// Like `run`, but the command finds an empty file at `path`, even in /proc, where none can be
/// made. Only that command sees it. Needs root and Linux 5.14.
Finished run_with_empty_file(const std::string& path, const Command& command, Seconds timeout);

}  // namespace railyard
