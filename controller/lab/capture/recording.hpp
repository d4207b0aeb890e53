// tcpdump on a port of a running lab.
#pragma once

#include <future>

#include "controller/lab/protocol/client.hpp"

namespace railyard {

/// Writes a pcap to standard output, packet by packet. A count and a filter may follow.
std::vector<std::string> tcpdump_arguments(const LabInfo& lab, const Port& port);

/// Empties the file; "-" is standard output. Throws InputError.
Fd open_capture_file(const std::string& path);

/// A capture that is running from its construction.
class Recording {
 public:
  Recording(AgentLink& agent, const LabInfo& lab, const Port& port, const std::string& filter);
  ~Recording() { stop_.write.close(); }

  /// Gives the pcap, with every packet up to now. Throws UntrustedError if any was missed.
  std::string finish();

 private:
  Pipe input_ = make_pipe();
  Pipe stop_ = make_pipe();
  std::string pcap_;
  std::string messages_;
  std::future<void> ended_;
};

}  // namespace railyard
