// NCCL falls back to TCP sockets when it cannot use RDMA, and this transport does the same for the
// traffic generator. Each message is split evenly over a connection's sockets. In the RDMA
// transport, a sender waits for the receiver's permission before each message. This transport needs
// no such permission, because TCP has its own flow control.
#pragma once

#include "trafficgen/transport/data_socket.hpp"

namespace railyard::traffic {

Transport make_tcp_transport(TransportContext& context, const TcpSettings& settings);

}  // namespace railyard::traffic
