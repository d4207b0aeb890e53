// This is railyard-agent, the program that the sandbox's guest runs after it has booted. It serves
// the agent's requests over the serial line to the host, and sends heartbeats to show that the
// guest is alive.
#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "controller/lab/agent/agent.hpp"
#include "controller/lab/protocol/multiplexer.hpp"
#include "controller/system/files.hpp"

namespace railyard {
namespace {

constexpr Seconds heartbeat_period{0.1};

/// Waits for the serial port, which appears and connects to the host a moment after the boot.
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

/// Stops the guest so that the host can take a snapshot. The call returns in each guest that
/// resumes from that snapshot.
void stop_to_be_saved() {
  check(pwrite(open_file("/dev/port", O_WRONLY).get(), "\1", 1, stop_port), "stop the guest");
}

void serve() {
  if (!fs::exists("/usr/bin/railyard-start-frr")) {
    throw InputError("this program runs only inside the sandbox: use `railyard` instead");
  }
  Agent agent;
  Multiplexer line(open_serial_line(),
                   {.on_connection = [&](Fd socket) { agent.attach(std::move(socket)); }});
  const auto first_request = try_read_file(fs::path("/") / built_in_request);
  if (first_request) {
    auto [ours, theirs] = make_socket_pair();
    line.attach_agreed(std::move(ours), *first_request);
    agent.attach(std::move(theirs));
  }
  // A guest with a built-in request is saved after each step of its lab's start.
  int steps_saved = 0;
  for (Deadline next_beat({}); line.pump(next_beat.remaining());) {
    if (first_request && agent.start_steps() > steps_saved && !line.has_connections() &&
        line.unsent() == 0) {
      steps_saved = agent.start_steps();
      stop_to_be_saved();
    }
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
