// NCCL's fallback: kernel sockets. TCP's own window stands in for credits.
#pragma once

#include "trafficgen/transport/data_socket.hpp"

namespace railyard::traffic {

Transport make_tcp_transport(TransportContext& context, const TcpSettings& settings);

}  // namespace railyard::traffic
