#include <csignal>
#include <cstdio>

#include "common/errors.hpp"
#include "controller/cli/commands.hpp"

int main(int argc, char** argv) {
  using namespace railyard;
  std::signal(SIGPIPE, SIG_IGN);
  try {
    CommandLine line;
    for (const auto add : {
             add_sandbox_command,
         }) {
      add(line);
    }
    return line.run(argc, argv);
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "error: %s\n", failure.what());
    const auto* error = dynamic_cast<const Error*>(&failure);
    return static_cast<int>(error != nullptr ? error->code() : ExitCode::machine);
  }
}
