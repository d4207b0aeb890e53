#include "controller/lab/capture/recording.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "common/text.hpp"
#include "controller/system/files.hpp"

namespace railyard {
namespace {

/// Hanging up on a command loses its last output. So this shell runs its arguments until its input
/// ends, lets them catch up, and stops them.
constexpr auto until_input_ends = R"("$@" & read -r _; sleep 0.1; kill $!; wait)";
/// On the wall clock, and far more than an emulated machine needs.
constexpr Seconds tcpdump_patience{300};

}  // namespace

std::vector<std::string> tcpdump_arguments(const LabInfo& lab, const Port& port) {
  return {lab.in_sandbox ? "tcpdump" : require_program("tcpdump", "tcpdump").string(),
          "-i",
          port.name,
          "-Z",
          "root",
          "-B",
          "32768",
          "-s",
          "10000",
          "--immediate-mode",
          "-U",
          "-w",
          "-"};
}

Recording::Recording(AgentLink& agent, const LabInfo& lab, const Port& port,
                     const std::string& filter) {
  ExecRequest request{
      .node = port.node, .argv = tcpdump_arguments(lab, port), .network_only = true};
  request.argv.insert(request.argv.begin(), {"sh", "-c", until_input_ends, "sh"});
  request.argv.insert(request.argv.end(), {"--", filter});

  // tcpdump's first line says either that it listens, or why not.
  Pipe spoken = make_pipe();
  ended_ = std::async(std::launch::async, [this, &agent, request,
                                           first = std::move(spoken.write)]() mutable {
    const Fd first_line = std::move(first);
    const auto keep = [&](const Output& output) {
      const bool had_line = messages_.find('\n') != std::string::npos;
      (output.is_error ? messages_ : pcap_) += output.data;
      if (!had_line && messages_.find('\n') != std::string::npos) {
        write_all(first_line.get(), messages_);
      }
      return true;
    };
    exec(agent, request, {.in = input_.read.get(), .on_output = keep, .stop = stop_.read.get()});
  });
  const std::string line = wait_readable(spoken.read.get(), tcpdump_patience)
                               ? read_some(spoken.read.get()).value_or("")
                               : "it did not start";
  if (line.find("listening on") == std::string::npos) {
    stop_.write.close();
    ended_.get();
    throw FabricError("cannot capture on {}: {}; see `railyard status`", port, trim(line));
  }
}

std::string Recording::finish() {
  input_.write.close();
  if (ended_.wait_for(tcpdump_patience) != std::future_status::ready) {
    throw MachineError("tcpdump did not end: run `railyard down`, and bring the lab up again");
  }
  ended_.get();
  if (messages_.find("\n0 packets dropped by kernel") == std::string::npos) {
    throw UntrustedError("the capture is not whole: use a smaller size\n{}",
                         last_lines(messages_, 3));
  }
  return pcap_;
}

}  // namespace railyard
