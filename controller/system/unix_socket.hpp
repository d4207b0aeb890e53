// The address of a Unix socket holds only 107 characters, which a path in a deep folder can exceed.
// These functions open stream sockets in a folder whose path has any length.
#pragma once

#include "controller/system/fd.hpp"
#include "controller/system/files.hpp"

namespace railyard {

/// Listens at the path, and replaces any file that is already there.
Fd listen_at(const fs::path& path);
/// Connects to the socket at the path. The result is not open if nothing listens there.
Fd connect_to(const fs::path& path);

}  // namespace railyard
