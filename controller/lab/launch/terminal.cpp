#include "controller/lab/launch/terminal.hpp"

#include <sys/signalfd.h>
#include <termios.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <optional>

#include "controller/system/output_files.hpp"

namespace railyard {
namespace {

/// Passes every key on, Ctrl-C included, until it is destroyed.
class RawTerminal {
 public:
  RawTerminal() {
    check(tcgetattr(STDIN_FILENO, &saved_), "read the terminal's settings");
    termios raw = saved_;
    cfmakeraw(&raw);
    tcsetattr(STDIN_FILENO, TCSADRAIN, &raw);
  }
  RawTerminal(const RawTerminal&) = delete;
  RawTerminal& operator=(const RawTerminal&) = delete;
  ~RawTerminal() { tcsetattr(STDIN_FILENO, TCSADRAIN, &saved_); }

 private:
  termios saved_{};
};

/// Blocks the signals in this thread and in the threads that it starts. The returned descriptor
/// becomes readable when one of them arrives.
Fd signal_events(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : signals) {
    sigaddset(&set, number);
  }
  pthread_sigmask(SIG_BLOCK, &set, nullptr);
  return Fd(check(signalfd(-1, &set, SFD_CLOEXEC), "watch for signals"));
}

}  // namespace

int exec_attached(AgentLink& agent, ExecRequest request) {
  const bool has_terminal = isatty(STDIN_FILENO) == 1;
  // A background job that touched the terminal would be stopped.
  const bool in_background = has_terminal && tcgetpgrp(STDIN_FILENO) != getpgrp();
  std::optional<RawTerminal> raw;
  Fd resized;
  Fd stop;
  if (has_terminal && !in_background && isatty(STDOUT_FILENO) == 1) {
    const char* term = std::getenv("TERM");
    request.terminal = window_size(STDIN_FILENO);
    request.term = term == nullptr ? "" : term;
    resized = signal_events({SIGWINCH});
    stop = signal_events({SIGTERM, SIGHUP});
    raw.emplace();
  }
  const auto show = [](const Output& output) {
    return write_all(output.is_error ? STDERR_FILENO : STDOUT_FILENO, output.data);
  };
  return exec(agent, request, {in_background ? -1 : STDIN_FILENO, show, stop.get(), resized.get()})
      .value_or(EXIT_FAILURE);
}

bool capture_attached(AgentLink& agent, const ExecRequest& tcpdump, const std::string& path) {
  const Fd stop = signal_events({SIGINT, SIGTERM, SIGHUP});
  // The file is opened at the first byte, so that a bad filter does not empty an earlier capture.
  std::optional<OutputStream> file;
  const auto save = [&](const Output& output) {
    if (!output.is_error && !file) {
      file.emplace(path);
    }
    return write_all(output.is_error ? STDERR_FILENO : file->descriptor(), output.data);
  };
  return exec(agent, tcpdump, {.on_output = save, .stop = stop.get()}).value_or(0) == 0 ||
         file.has_value();
}

}  // namespace railyard
