// Stream sockets named by a path of any length.
#pragma once

#include "controller/system/fd.hpp"
#include "controller/system/files.hpp"

namespace railyard {

Fd listen_at(const fs::path& path);
/// An empty descriptor if nothing listens there.
Fd connect_to(const fs::path& path);

}  // namespace railyard
