// Some programs refuse to run unless they can open a certain file under /proc, which not every
// kernel has, and no file can be created there. This header runs such a program anyway. It uses
// seccomp to intercept the program's attempts to open that path, and hands it an empty file.
#pragma once

#include "controller/system/process.hpp"

namespace railyard {

/// Runs the command as run() does, but the command finds an empty file at `path`. No other process
/// sees that file. This needs root, and Linux 5.14 or later.
Finished run_with_empty_file(const std::string& path, const Command& command, Seconds timeout);

}  // namespace railyard
