// Carries whole messages (messages.hpp) over a stream socket, between a client and the agent, which
// is the server that owns an emulated network. Sending and receiving both block.
#pragma once

#include <optional>

#include "controller/lab/protocol/messages.hpp"

namespace railyard {

/// Returns the bytes that `Connection::send` would write for the message.
std::string encode(const Message& message);

class Connection {
 public:
  explicit Connection(Fd socket) : socket_(std::move(socket)) {}

  /// Returns false if the other side has closed the connection.
  bool send(const Message& message);
  /// Returns nothing if the other side has closed the connection.
  std::optional<Message> receive();
  /// Returns the socket, for polling. This class buffers nothing, so polling never misses a
  /// message.
  [[nodiscard]] int fd() const { return socket_.get(); }

 private:
  Fd socket_;
};

}  // namespace railyard
