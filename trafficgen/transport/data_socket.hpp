// When the traffic generator sends data over TCP, each connection must leave by a chosen network
// interface. It also needs a repeatable source port, because switches hash that port to pick its
// path (ECMP). A DataSocket is a non-blocking socket that is set up in this way.
#pragma once

#include "trafficgen/transport/connection.hpp"
#include "trafficgen/transport/socket.hpp"
#include "trafficgen/transport/wire.hpp"

namespace railyard::traffic {

struct TcpPort {
  std::string interface;  ///< If this is empty, the routing table chooses.
  Endpoint address;
};

struct TcpSettings {
  std::vector<TcpPort> ports;  ///< One port for each plane (each of the parallel networks).
  int sockets = 1;             ///< The number of sockets for each connection and plane.
  int traffic_class = 0;
  /// The path of the network namespace to open the sockets in, or "" for our own.
  std::string network_namespace;
};

/// One end of a TCP connection. The sender connects, and the receiver listens and accepts only that
/// sender. A failure of the connection is thrown as a TransportError.
class DataSocket {
 public:
  /// `number` is this socket's index among the connection's sockets on the plane. `on_ready` is
  /// called once the socket is connected, and again whenever the socket becomes ready after send(),
  /// receive() or await() began to wait for it.
  DataSocket(TransportContext& context, const TcpSettings& settings, ConnectionId id, int plane,
             int number, std::function<void()> on_ready);

  /// Returns this end's address as bytes, for the other end's accept().
  [[nodiscard]] std::string offer() const { return pack(Endpoint::local_end(socket_)); }
  /// Takes the other end's offer off the front of the bytes, and begins to connect.
  void accept(std::string_view& offer);

  // send() and receive() return how many bytes they moved. If they return 0, they have begun to
  // wait for the socket, and `on_ready` will be called.
  std::size_t send(std::span<const std::byte> data);
  std::size_t receive(std::span<std::byte> room);

  enum class Until { readable, writable };
  void await(Until event);

  [[nodiscard]] bool connected() const { return connected_; }
  [[nodiscard]] bool waiting() const { return waiting_; }
  [[nodiscard]] int plane() const { return plane_; }
  [[nodiscard]] const Fd& fd() const { return socket_; }
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  void watch();
  /// Completes the connection. Returns false if the expected sender has not connected yet.
  bool finish_connecting();
  void check_connection(int error) const;
  std::size_t count_moved(ssize_t result, Until event);

  TransportContext& context_;
  bool calls_;
  int peer_;
  int plane_;
  std::string interface_;
  std::function<void()> on_ready_;
  Fd socket_;  ///< At the receiver, this is a listener until the sender has connected.
  std::optional<Watch> watch_;
  Endpoint remote_;
  bool connected_ = false;
  bool waiting_ = false;
};

}  // namespace railyard::traffic
