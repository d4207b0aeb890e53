// railyard-agent: the lab agent as the sandbox's guest runs it, behind the serial line.
#include <fcntl.h>

#include <csignal>
#include <thread>

#include "controller/agent/agent.hpp"
#include "controller/protocol/multiplexer.hpp"
#include "controller/system/files.hpp"

namespace railyard {
namespace {

constexpr Seconds heartbeat_period{0.1};

/// The port appears, and is joined to the host, a moment after the boot.
Fd open_serial_line() {
  const Deadline deadline(Seconds{3600});
  for (; !deadline.passed(); std::this_thread::sleep_for(heartbeat_period)) {
    std::error_code absent;
    for (const auto& port : fs::directory_iterator("/sys/class/virtio-ports", absent)) {
      Fd line(open(("/dev" / port.path().filename()).c_str(), O_RDWR | O_CLOEXEC));
      pollfd state{line.get(), POLLOUT};
      if (line && poll(&state, 1, 0) > 0 && (state.revents & POLLHUP) == 0) {
        return line;
      }
    }
  }
  throw MachineError("no serial line to the host");
}

void serve() {
  if (!fs::exists("/usr/bin/railyard-start-frr")) {
    throw InputError("this program runs only inside the sandbox: use `railyard` instead");
  }
  Agent agent;
  Multiplexer line(open_serial_line(),
                   {.on_connection = [&](Fd socket) { agent.attach(std::move(socket)); }});
  for (Deadline next_beat({}); line.pump(next_beat.remaining());) {
    if (next_beat.passed()) {
      line.send_heartbeat({std::chrono::steady_clock::now().time_since_epoch(), agent.working()});
      next_beat = Deadline(heartbeat_period);
    }
  }
}

}  // namespace
}  // namespace railyard

int main() {
  std::signal(SIGPIPE, SIG_IGN);
  try {
    railyard::serve();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "railyard-agent: %s\n", error.what());
    return static_cast<int>(railyard::ExitCode::machine);
  }
}
