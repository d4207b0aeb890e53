// A node's NFQUEUE. The kernel keeps each packet, shows us its header, and waits for a verdict.
// When this socket closes, the kernel drops those packets and all that follow.
#pragma once

#include <functional>

#include "controller/system/fd.hpp"

namespace railyard::datapath {

struct QueuedPacket {
  std::uint32_t id = 0;
  int in = 0;  ///< Interface indexes; 0 for a packet that began in the node.
  int out = 0;
  std::string_view header;
};

class PacketQueue {
 public:
  /// In this thread's network namespace.
  PacketQueue();

  [[nodiscard]] int fd() const { return socket_.get(); }
  void receive(const std::function<void(const QueuedPacket&)>& handle);
  void accept(std::uint32_t id, bool congested);
  void drop(std::uint32_t id);
  /// Verdicts take effect only now.
  void flush();

 private:
  void decide(std::uint32_t id, int verdict, bool congested);

  Fd socket_;
  std::string verdicts_;
};

}  // namespace railyard::datapath
