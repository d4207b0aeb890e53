#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "common/text.hpp"
#include "controller/cli/commands.hpp"
#include "controller/cli/terminal.hpp"
#include "controller/lab/capture/recording.hpp"
#include "controller/lab/launch/standing_lab.hpp"

namespace railyard {
namespace {

struct CaptureArguments {
  std::string port;
  std::string output;
  std::string count;
  std::string duration;
  std::string filter;
  std::string lab;
};

Port find_port(const Fabric& fabric, const std::string& name) {
  std::vector<std::string> names;
  for (const Cable& cable : fabric.cables) {
    for (const Port& port : {cable.a, cable.b}) {
      if (names.emplace_back(to_string(port)) == name) {
        return port;
      }
    }
  }
  throw InputError(
      fmt::format("lab \"{}\" has no port \"{}\": {}", fabric.name, name, suggest(name, names)));
}

/// tcpdump ends itself, at the count or on `timeout`'s signal, so the file ends on a whole packet.
std::vector<std::string> tcpdump_command(const CaptureArguments& options, const LabInfo& lab,
                                         const Port& port) {
  std::vector<std::string> argv;
  if (!options.duration.empty()) {
    argv = {
        "timeout",
        fmt::format("{:.3f}", parse_option("--duration", options.duration, parse_time).count())};
  }
  std::ranges::move(tcpdump_arguments(lab, port), std::back_inserter(argv));
  if (!options.count.empty()) {
    argv.insert(argv.end(), {"-c", std::to_string(parse_count("--count", options.count))});
  }
  if (!options.filter.empty()) {
    argv.insert(argv.end(), {"--", options.filter});
  }
  return argv;
}

int capture(const CaptureArguments& options) {
  StandingLab lab(options.lab);
  const auto info = ask<LabInfo>(lab, InfoRequest{});
  const Port port = find_port(info.fabric, options.port);
  const ExecRequest request{
      .node = port.node, .argv = tcpdump_command(options, info, port), .network_only = true};
  const Fd stop = signal_events({SIGINT, SIGTERM, SIGHUP});
  Fd file;  // Opened at the first byte, so that a bad filter does not empty an earlier capture.
  const auto save = [&](const Output& output) {
    if (!output.is_error && !file) {
      file = open_capture_file(options.output);
    }
    return write_all(output.is_error ? STDERR_FILENO : file.get(), output.data);
  };
  if (exec(lab, request, {.on_output = save, .stop = stop.get()}).value_or(0) != 0 && !file) {
    throw InputError(fmt::format(
        "tcpdump could not capture on {}: check the filter, and that the port is not down",
        options.port));
  }
  return 0;
}

}  // namespace

void add_capture_command(CommandLine& line) {
  auto [command, options] =
      line.add("capture", "Record a port's packets as a pcap file, until Ctrl-C or a limit",
               {"railyard capture spine-a1:swp1 -o spine.pcap --count 500 --filter 'udp port 4791' "
                "& railyard bench",
                "railyard capture h1:r0a -o - | wireshark -k -i -"},
               capture);
  command.option("port", options.port, "NODE:PORT", "Where to listen").required();
  command.option("-o,--output", options.output, "FILE", "The pcap file, or - for standard output")
      .required();
  command.option("-c,--count", options.count, "N", "Stop after this many packets");
  command.option("--duration", options.duration, "TIME", "Stop after this much lab time");
  command.option("--filter", options.filter, "FILTER", "A tcpdump filter");
  add_lab_option(command, options.lab);
}

}  // namespace railyard
