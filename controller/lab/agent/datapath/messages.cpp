#include "controller/lab/agent/datapath/messages.hpp"

#include "controller/lab/protocol/fields.hpp"

namespace railyard::datapath {

bool send_message(int socket, Message message) { return send_fields(socket, std::move(message)); }

std::optional<Message> receive_message(int socket) { return receive_fields<Message>(socket); }

}  // namespace railyard::datapath
