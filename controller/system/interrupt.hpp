// When the user presses Ctrl-C, Railyard must still stop its child processes and remove what it has
// set up. So SIGINT, SIGTERM and SIGHUP are turned into an exception, and destructors do the
// cleaning. The signal handler only writes to a pipe. The waits in fd.hpp watch that pipe, and
// throw when it becomes readable.
#pragma once

#include <exception>

namespace railyard {

struct Interrupted : std::exception {
  explicit Interrupted(int number) : signal(number) {}
  [[nodiscard]] const char* what() const noexcept override { return "interrupted"; }
  int signal;
};

/// Installs the handlers. A signal then makes this thread's current or next wait throw Interrupted.
/// If the same signal comes a second time, it kills the process.
void catch_interrupts();

/// Makes this thread's waits throw Interrupted once the pipe's other end is closed.
void interrupt_on_close(int pipe);

/// Returns the descriptor that becomes readable when this thread is interrupted, or -1 if the
/// thread does not catch interrupts.
int interrupt_event();
[[noreturn]] void throw_interrupted();

}  // namespace railyard
