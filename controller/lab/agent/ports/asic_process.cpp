#include "controller/lab/agent/ports/asic_process.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>

#include "common/errors.hpp"
#include "common/text.hpp"
#include "controller/system/files.hpp"

namespace railyard {
namespace {

constexpr Seconds patience{60};

}  // namespace

AsicProcess::AsicProcess()
    : process_({.argv = {sibling_program("railyard-asic")}, .outlives_thread = true},
               {.in = sockets_.second.get(), .err = errors_.get()}) {
  sockets_.second.close();
}

datapath::Message AsicProcess::ask(datapath::Message request) {
  const int socket = sockets_.first.get();
  if (datapath::send_message(socket, std::move(request))) {
    // Not `wait_readable`: an interrupt between request and answer would leave the two out of step.
    pollfd answer{socket, POLLIN};
    if (TEMP_FAILURE_RETRY(poll(&answer, 1, static_cast<int>(patience.count()) * 1000)) <= 0) {
      write_all(errors_.get(), fmt::format("it gave no answer for {}", patience));
      process_.signal(SIGKILL);
    } else if (auto message = datapath::receive_message(socket)) {
      return std::move(*message);
    }
  }
  const std::string cause = last_lines(read_memory_file(errors_), 3);
  throw MachineError(
      "railyard-asic, the model of the lab's ports, ended with status {}{}; no port passes traffic "
      "without it, so start the lab again",
      process_.wait(patience).value_or(0), cause.empty() ? "" : ": " + cause);
}

}  // namespace railyard
