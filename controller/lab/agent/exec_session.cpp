#include "controller/lab/agent/exec_session.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>

namespace railyard {
namespace {

constexpr Seconds hang_up_grace{1};
constexpr int command_not_found = 127;

/// One side's descriptors for standard input, output and error.
struct Ends {
  Fd in;
  Fd out;
  Fd err;
};

void resize(const Fd& terminal, WindowSize size) {
  const winsize window{static_cast<unsigned short>(size.rows),
                       static_cast<unsigned short>(size.columns)};
  ioctl(terminal.get(), TIOCSWINSZ, &window);
}

/// Returns our descriptors first, and the command's second.
std::pair<Ends, Ends> make_ends(const std::optional<WindowSize>& terminal) {
  if (!terminal) {
    Pipe in = make_pipe();
    Pipe out = make_pipe();
    Pipe err = make_pipe();
    return {Ends{std::move(in.write), std::move(out.read), std::move(err.read)},
            Ends{std::move(in.read), std::move(out.write), std::move(err.write)}};
  }
  const Fd master = open_file("/dev/ptmx", O_RDWR | O_NOCTTY);
  check(unlockpt(master.get()), "unlock a terminal");
  const Fd slave(
      check(ioctl(master.get(), TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC), "open a terminal"));
  resize(master, *terminal);
  return {Ends{duplicate(master), duplicate(master), {}},
          Ends{duplicate(slave), duplicate(slave), duplicate(slave)}};
}

/// Sends the client any output that is ready. Returns false if nothing was sent.
bool relay(Fd& source, bool is_error, Connection& client) {
  const auto data = source ? read_some(source.get()) : std::nullopt;
  if (data == "") {
    source.close();
  }
  return data && !data->empty() && client.send(Output{*data, is_error});
}

int serve(Connection& client, Process& process, Ends& ours) {
  std::string typed;
  bool input_ended = false;
  for (;;) {
    std::array watched{pollfd{client.fd(), POLLIN}, pollfd{process.exit_event(), POLLIN},
                       pollfd{ours.out.get(), POLLIN}, pollfd{ours.err.get(), POLLIN},
                       pollfd{typed.empty() ? -1 : ours.in.get(), POLLOUT}};
    wait_for_events(watched, std::nullopt);
    const bool relayed_output = relay(ours.out, false, client);
    const bool relayed_errors = relay(ours.err, true, client);
    if (watched[1].revents != 0 && !relayed_output && !relayed_errors) {
      return process.wait({}).value();
    }
    if (watched[0].revents != 0) {
      const auto message = client.receive();
      if (!message) {
        process.signal(SIGHUP);
        return process.wait(hang_up_grace).value_or(EXIT_FAILURE);
      }
      if (const auto* input = std::get_if<Input>(&*message)) {
        typed += input->data;
        input_ended = input->data.empty();
      } else {
        resize(ours.out, std::get<WindowSize>(*message));
      }
    }
    if (!typed.empty() && !write_some(ours.in.get(), typed)) {
      typed.clear();
    }
    if (typed.empty() && input_ended) {
      ours.in.close();
    }
  }
}

}  // namespace

int run_exec_session(Connection& client, Command command,
                     const std::optional<WindowSize>& terminal) {
  auto [ours, theirs] = make_ends(terminal);
  if (terminal) {
    command.before_exec = [] { return ioctl(STDIN_FILENO, TIOCSCTTY, 0) == 0; };
  }
  std::optional<Process> process;
  try {
    process.emplace(command, Stdio{theirs.in.get(), theirs.out.get(), theirs.err.get()});
  } catch (const MachineError& error) {
    client.send(Output{std::string(error.what()) + "\n", true});
    return command_not_found;
  }
  theirs = {};
  for (const Fd* end : {&ours.in, &ours.out, &ours.err}) {
    if (*end) {
      set_nonblocking(end->get());
    }
  }
  return serve(client, *process, ours);
}

}  // namespace railyard
