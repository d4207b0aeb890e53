#include "controller/lab/protocol/connection.hpp"

#include "controller/lab/protocol/fields.hpp"

namespace railyard {

std::string encode(const Message& message) { return encode_fields(message); }

bool Connection::send(const Message& message) { return write_all(socket_.get(), encode(message)); }

std::optional<Message> Connection::receive() { return receive_fields<Message>(socket_.get()); }

}  // namespace railyard
