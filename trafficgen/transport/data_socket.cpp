#include "trafficgen/transport/data_socket.hpp"

#include <cerrno>

#include "common/posix/network_visit.hpp"

namespace railyard::traffic {
namespace {

/// Returns a socket that is bound but not yet connected. The label picks the port number, and so
/// the ECMP path, unless that number is taken.
Fd open_data_socket(const TcpSettings& settings, int plane, std::uint32_t label) {
  // This range is above the kernel's ephemeral ports, so it cannot clash with a rendezvous port
  // that the kernel chose.
  constexpr std::uint32_t first_port = 61000;
  constexpr std::uint32_t port_count = 4500;
  // The fabric's ports may be in another network namespace. A socket stays in the one that made it.
  const NetworkVisit visit(settings.network_namespace);

  const TcpPort& port = settings.ports.at(plane);
  const bool v4 = port.address.family() == AF_INET;
  Fd socket = make_tcp_socket(port.address.family());
  set_option(socket, v4 ? IPPROTO_IP : IPPROTO_IPV6, v4 ? IP_TOS : IPV6_TCLASS,
             settings.traffic_class);
  // Closing resets, and leaves no TIME_WAIT that would keep the next run off the same port.
  const linger reset{1, 0};
  check(setsockopt(socket.get(), SOL_SOCKET, SO_LINGER, &reset, sizeof reset), "set SO_LINGER");
  if (!port.interface.empty()) {
    check(setsockopt(socket.get(), SOL_SOCKET, SO_BINDTODEVICE, port.interface.data(),
                     port.interface.size()),
          "bind to interface " + port.interface);
  }
  if (port.address.with_port(first_port + label % port_count).bind(socket) != 0) {
    errno = port.address.with_port(0).bind(socket);
    check(-errno, "bind to address " + port.address.host());
  }
  return socket;
}

}  // namespace

DataSocket::DataSocket(TransportContext& context, const TcpSettings& settings, ConnectionId id,
                       int plane, int number, std::function<void()> on_ready)
    : context_(context),
      calls_(id.sender == context.rank),
      peer_(calls_ ? id.receiver : id.sender),
      plane_(plane),
      interface_(settings.ports.at(plane).interface),
      on_ready_(std::move(on_ready)),
      socket_(
          open_data_socket(settings, plane, flow_label(context.seed, id, plane, number, !calls_))) {
  if (!calls_) {
    check(listen(socket_.get(), 4), "listen for a data connection");
  }
}

void DataSocket::accept(std::string_view& offer) {
  remote_ = unpack<Endpoint>(offer);
  check_connection(calls_ ? remote_.connect(socket_) : 0);
  watch();
  await(calls_ ? Until::writable : Until::readable);
}

void DataSocket::watch() {
  watch_.emplace(context_.loop, socket_.get(), [this] {
    waiting_ = false;
    if (connected_ || finish_connecting()) {
      on_ready_();
    }
  });
}

void DataSocket::await(Until event) {
  waiting_ = true;
  if (event == Until::readable) {
    watch_->await_readable();
  } else {
    watch_->await_writable();
  }
}

bool DataSocket::finish_connecting() {
  if (calls_) {
    check_connection(connect_result(socket_));
  } else {
    Fd accepted = accept_from(socket_);
    if (!accepted.is_open() || Endpoint::remote_end(accepted).text() != remote_.text()) {
      await(Until::readable);
      return false;
    }
    watch_.reset();
    socket_ = std::move(accepted);
    watch();
  }
  connected_ = true;
  ++context_.progress;
  return true;
}

void DataSocket::check_connection(int error) const {
  if (error != 0) {
    fail("cannot connect: " + error_text(error));
  }
}

void DataSocket::fail(const std::string& cause) const {
  throw TransportError(peer_, interface_, plane_, cause);
}

std::size_t DataSocket::send(std::span<const std::byte> data) {
  return count_moved(::send(socket_.get(), data.data(), data.size(), MSG_NOSIGNAL),
                     Until::writable);
}

std::size_t DataSocket::receive(std::span<std::byte> room) {
  return count_moved(recv(socket_.get(), room.data(), room.size(), 0), Until::readable);
}

std::size_t DataSocket::count_moved(ssize_t result, Until event) {
  if (result < 0 && errno == EAGAIN) {
    await(event);
    return 0;
  }
  if (result <= 0) {
    fail(result == 0 ? "the connection was closed" : error_text(errno));
  }
  ++context_.progress;
  return result;
}

}  // namespace railyard::traffic
