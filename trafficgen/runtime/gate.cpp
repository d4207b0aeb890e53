#include "trafficgen/runtime/gate.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <cstdio>

namespace railyard::traffic {
namespace {

void await_input(Rank& rank) {
  pollfd input{STDIN_FILENO, POLLIN, 0};
  if (poll(&input, 1, 0) > 0) {
    // Input is ready. A regular file always is, which matters because it cannot be watched.
    return;
  }
  const int flags = fcntl(STDIN_FILENO, F_GETFL);
  bool readable = false;
  Watch watch(rank.loop, STDIN_FILENO, [&] { readable = true; });
  watch.await_readable();
  fcntl(STDIN_FILENO, F_SETFL, flags);  // Watching made it non-blocking, and a shell may share it.
  rank.rendezvous.wait_until([&] { return readable; });
}

}  // namespace

std::string wait_at_gate(Rank& rank, int iteration) {
  fmt::print("iteration {}\n", iteration);
  std::fflush(stdout);
  rank.rendezvous.excuse(true);
  std::string line;
  for (char character = 0; character != '\n'; line += character) {
    await_input(rank);
    if (read(STDIN_FILENO, &character, 1) != 1) {
      throw InputError("--gate: standard input ended before iteration {}", iteration);
    }
  }
  rank.rendezvous.excuse(false);
  return line;
}

}  // namespace railyard::traffic
