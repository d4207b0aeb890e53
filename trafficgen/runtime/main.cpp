#include <sys/resource.h>
#include <unistd.h>

#include <cstdio>

#include "trafficgen/runtime/rank.hpp"
#include "trafficgen/transport/verbs_transport.hpp"

namespace {

using namespace railyard;

traffic::Environment read_environment() {
  traffic::Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    if (equals != 0 && equals != std::string_view::npos) {
      environment.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return environment;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const auto options = traffic::parse_command_line({argv, argv + argc}, read_environment());
    if (!options) {
      return 0;
    }
    raise_to_hard_limit(RLIMIT_MEMLOCK);
    raise_to_hard_limit(RLIMIT_NOFILE);
    if (options->tcp.ports.empty() && !options->tcp.network_namespace.empty()) {
      traffic::look_for_devices_in(options->tcp.network_namespace);
    }
    return static_cast<int>(traffic::run_rank(*options));
  } catch (const Error& error) {
    std::fprintf(stderr, "railyard-trafficgen: %s\n", error.what());
    return static_cast<int>(error.code());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "railyard-trafficgen: %s\n", error.what());
    return static_cast<int>(ExitCode::machine);
  }
}
