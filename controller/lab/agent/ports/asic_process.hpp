// Owns a lab's railyard-asic.
#pragma once

#include "controller/lab/agent/datapath/messages.hpp"
#include "controller/system/process.hpp"

namespace railyard {

class AsicProcess {
 public:
  AsicProcess();

  /// Throws MachineError if the process has ended or hangs, now and from then on.
  datapath::Message ask(datapath::Message request);

 private:
  std::pair<Fd, Fd> sockets_ = make_socket_pair();  ///< The first is ours.
  Fd errors_ = make_memory_file();
  Process process_;
};

}  // namespace railyard
