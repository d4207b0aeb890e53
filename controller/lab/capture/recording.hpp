// Captures packets on one port of a running lab (an emulated network). The lab may be inside a
// virtual machine, so tcpdump is started through the agent, the server that owns the lab, and its
// output comes back over the agent's connection.
#pragma once

#include <future>

#include "controller/lab/protocol/client.hpp"

namespace railyard {

/// Returns a tcpdump command that writes a pcap to standard output, packet by packet. The caller
/// may append a count and a filter.
std::vector<std::string> tcpdump_arguments(const LabInfo& lab, const Port& port);

/// Creates or empties the file, or returns standard output if `path` is "-". Throws InputError if
/// the file cannot be written.
Fd open_capture_file(const std::string& path);

/// A capture into memory. The constructor returns once tcpdump is listening.
class Recording {
 public:
  Recording(AgentLink& agent, const LabInfo& lab, const Port& port, const std::string& filter);
  ~Recording() { stop_.write.close(); }

  /// Stops tcpdump and returns the pcap data. Throws UntrustedError if tcpdump missed any packet.
  std::string finish();

 private:
  Pipe input_ = make_pipe();  ///< Closing this lets tcpdump catch up and exit.
  Pipe stop_ = make_pipe();   ///< Closing this ends the capture at once.
  std::string pcap_;
  std::string messages_;
  std::future<void> ended_;
};

}  // namespace railyard
