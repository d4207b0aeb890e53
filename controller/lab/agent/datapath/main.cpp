// railyard-asic: the model of a lab's switches and NICs. Its standard input is a socket to the lab.
#include <sched.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "common/errors.hpp"
#include "common/posix/descriptor.hpp"
#include "controller/lab/agent/datapath/model_loop.hpp"

int main() {
  if (struct stat input{}; fstat(STDIN_FILENO, &input) != 0 || !S_ISSOCK(input.st_mode)) {
    std::fputs("railyard-asic: a lab starts this program itself: use `railyard` instead\n", stderr);
    return static_cast<int>(railyard::ExitCode::bad_input);
  }
  std::signal(SIGPIPE, SIG_IGN);
  // Real switches do not wait for a CPU, so the model asks for real-time priority. It carries on
  // without it on a machine that refuses.
  const sched_param urgent{1};
  sched_setscheduler(0, SCHED_FIFO, &urgent);
  railyard::raise_to_hard_limit(RLIMIT_NOFILE);  // Each node takes two descriptors.
  try {
    railyard::datapath::run_model(STDIN_FILENO);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return static_cast<int>(railyard::ExitCode::machine);
  }
}
