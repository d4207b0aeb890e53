// Sends a node's pause frames and CNPs, and overhears those that arrive. A NIC overhears marked
// packets too: were they queued on their way in, unmarked ones would overtake them.
#pragma once

#include <functional>

#include "controller/system/fd.hpp"

namespace railyard::datapath {

class FrameSocket {
 public:
  /// In this thread's network namespace.
  explicit FrameSocket(bool is_nic);

  [[nodiscard]] int fd() const { return socket_.get(); }
  void receive(const std::function<void(int interface, std::string_view frame)>& handle);
  /// A frame for a dead cable is lost.
  void send(int interface, std::string_view frame);

 private:
  Fd socket_;
};

}  // namespace railyard::datapath
