// TCP data must leave by a chosen port of the fabric, and from a port number that fixes its ECMP
// path. Collectives and bare transfers both use this socket for it.
#pragma once

#include "trafficgen/transport/connection.hpp"
#include "trafficgen/transport/socket.hpp"
#include "trafficgen/transport/wire.hpp"

namespace railyard::traffic {

struct TcpPort {
  std::string interface;  ///< Empty to let the routing table choose.
  Endpoint address;
};

struct TcpSettings {
  std::vector<TcpPort> ports;  ///< One for each plane.
  int sockets = 1;             ///< For each connection and plane.
  int traffic_class = 0;
  std::string network_namespace;  ///< A path; empty for our own.
};

/// One end of a TCP connection. The connection's sender calls, and its receiver listens for that
/// caller alone. Every failure is thrown as a TransportError.
class DataSocket {
 public:
  /// `number` counts the connection's sockets on the plane. `on_ready` is called once the socket is
  /// connected, and again whenever a wait has ended.
  DataSocket(TransportContext& context, const TcpSettings& settings, ConnectionId id, int plane,
             int number, std::function<void()> on_ready);

  [[nodiscard]] std::string offer() const { return pack(Endpoint::local_end(socket_)); }
  /// Takes the other end's offer off the front of the bytes, and begins to connect.
  void accept(std::string_view& offer);

  // These return how many bytes they moved. If that is none, they have begun a wait.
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
  /// False if it was not the other end that called.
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
