#include "controller/system/unix_socket.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/un.h>

namespace railyard {
namespace {

/// An address holds 107 characters, so the folder is reached through a descriptor.
Fd open_socket(const fs::path& path, int (*attach)(int, const sockaddr*, socklen_t)) {
  const Fd folder(open(path.parent_path().c_str(), O_PATH | O_CLOEXEC));
  sockaddr_un address{.sun_family = AF_UNIX};
  fmt::format("/proc/self/fd/{}/{}", folder.get(), path.filename().string())
      .copy(address.sun_path, sizeof address.sun_path - 1);
  Fd socket(check(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "make a socket"));
  if (!folder || attach(socket.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) < 0) {
    return {};
  }
  return socket;
}

}  // namespace

Fd listen_at(const fs::path& path) {
  fs::remove(path);
  Fd socket = open_socket(path, bind);
  if (!socket || listen(socket.get(), SOMAXCONN) < 0) {
    throw_errno("listen at " + path.string());
  }
  return socket;
}

Fd connect_to(const fs::path& path) { return open_socket(path, connect); }

}  // namespace railyard
