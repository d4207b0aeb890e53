#include "controller/protocol/connection.hpp"

#include "controller/protocol/fields.hpp"

namespace railyard {

bool Connection::send(const Message& message) { return send_fields(socket_.get(), message); }

std::optional<Message> Connection::receive() { return receive_fields<Message>(socket_.get()); }

}  // namespace railyard
