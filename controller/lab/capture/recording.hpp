// Captures packets on one port of a running lab (an emulated network). The lab may be inside a
// virtual machine, so the agent (the server that owns the lab) starts tcpdump, and sends back
// what tcpdump writes.
#pragma once

#include <future>

#include "controller/lab/protocol/client.hpp"

namespace railyard {

/// Returns a tcpdump command that writes a pcap to standard output, packet by packet. The caller
/// may append a count and a filter.
std::vector<std::string> tcpdump_arguments(const LabInfo& lab, const Port& port);

/// A capture into memory. The constructor returns once tcpdump is listening.
class Recording {
 public:
  Recording(AgentLink& agent, const LabInfo& lab, const Port& port, const std::string& filter);
  ~Recording() { stop_.write.close(); }

  /// Stops tcpdump and returns the pcap data. Throws UntrustedError if tcpdump missed any packet.
  std::string finish();

 private:
  /// A shell around tcpdump reads this pipe. When it is closed, the shell gives tcpdump a moment to
  /// write the last packets, and then stops it.
  Pipe input_ = make_pipe();
  Pipe stop_ = make_pipe();  ///< Closing this ends the capture at once.
  std::string pcap_;
  std::string messages_;
  std::future<void> ended_;
};

}  // namespace railyard
