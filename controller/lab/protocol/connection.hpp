// Messages over a stream socket.
#pragma once

#include <optional>

#include "controller/lab/protocol/messages.hpp"
#include "controller/system/fd.hpp"

namespace railyard {

/// The bytes that `Connection::send` writes.
std::string encode(const Message& message);

class Connection {
 public:
  explicit Connection(Fd socket) : socket_(std::move(socket)) {}

  /// False if the other side has gone.
  bool send(const Message& message);
  /// Absent if the other side has gone.
  std::optional<Message> receive();
  /// Readable exactly when `receive` has something to say.
  [[nodiscard]] int fd() const { return socket_.get(); }

 private:
  Fd socket_;
};

}  // namespace railyard
