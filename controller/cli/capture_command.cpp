#include <fmt/core.h>

#include <algorithm>

#include "controller/cli/commands.hpp"
#include "controller/lab/capture/recording.hpp"
#include "controller/lab/launch/standing_lab.hpp"
#include "controller/lab/launch/terminal.hpp"

namespace railyard {
namespace {

struct CaptureArguments : Subcommand {
  Option port{this, "port", "NODE:PORT", "Where to listen", required};
  Option output{this, "-o,--output", "FILE", "The pcap file, or - for standard output", required};
  Option count{this, "-c,--count", "N", "Stop after this many packets"};
  Option duration{this, "--duration", "TIME", "Stop after this much lab time"};
  Option filter{this, "--filter", "FILTER", "A tcpdump filter"};
  LabOption lab{this};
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
  throw InputError("lab \"{}\" has no port \"{}\": {}", fabric.name, name, suggest(name, names));
}

/// tcpdump ends itself, at the count or on `timeout`'s signal, so the file ends on a whole packet.
std::vector<std::string> tcpdump_command(const CaptureArguments& options, const LabInfo& lab,
                                         const Port& port) {
  std::vector<std::string> argv;
  if (options.duration) {
    argv = {"timeout", fmt::format("{:.3f}", options.duration.parse(parse_time).count())};
  }
  std::ranges::move(tcpdump_arguments(lab, port), std::back_inserter(argv));
  if (options.count) {
    argv.insert(argv.end(), {"-c", std::to_string(options.count.parse(parse_count))});
  }
  if (options.filter) {
    argv.insert(argv.end(), {"--", options.filter.text});
  }
  return argv;
}

int capture(const CaptureArguments& options) {
  StandingLab lab(options.lab.text);
  const auto info = ask<LabInfo>(lab, InfoRequest{});
  const Port port = find_port(info.fabric, options.port.text);
  const ExecRequest request{
      .node = port.node, .argv = tcpdump_command(options, info, port), .network_only = true};
  if (!capture_attached(lab, request, options.output.text)) {
    throw InputError(
        "tcpdump could not capture on {}: check the filter, and that the port is not down",
        options.port.text);
  }
  return 0;
}

}  // namespace

void add_capture_command(CommandLine& line) {
  line.add("capture", "Record a port's packets as a pcap file, until Ctrl-C or a limit",
           {"railyard capture spine-a1:swp1 -o spine.pcap --count 500 --filter 'udp port 4791' "
            "& railyard bench",
            "railyard capture h1:r0a -o - | wireshark -k -i -"},
           capture);
}

}  // namespace railyard
