// railyard-asic is the program that models the buffers, ECN and PFC of an emulated network's
// switches and NICs. This class runs it as a child process and exchanges messages with it. No
// traffic passes without it, so its death is reported as an error, with the last lines that it
// printed.
#pragma once

#include "controller/lab/agent/datapath/messages.hpp"
#include "controller/system/process.hpp"

namespace railyard {

class AsicProcess {
 public:
  AsicProcess();

  /// Sends the request and returns the answer. If the process has ended or hangs, this call and all
  /// later ones throw MachineError.
  datapath::Message ask(datapath::Message request);

 private:
  std::pair<Fd, Fd> sockets_ = make_socket_pair();  ///< The first is our end.
  Fd errors_ = make_memory_file();
  Process process_;
};

}  // namespace railyard
