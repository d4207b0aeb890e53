#include "controller/lab/agent/datapath/receiver.hpp"

#include <array>
#include <cerrno>

namespace railyard::datapath {
namespace {

constexpr std::size_t batch_size = 32;

struct Batch {
  Batch() {
    for (std::size_t i = 0; i < batch_size; ++i) {
      vectors[i] = {data[i].data(), data[i].size()};
      headers[i].msg_hdr = {.msg_name = &senders[i],
                            .msg_namelen = sizeof senders[i],
                            .msg_iov = &vectors[i],
                            .msg_iovlen = 1};
    }
  }

  alignas(std::uint64_t) std::array<std::array<char, 512>, batch_size> data{};
  std::array<sockaddr_storage, batch_size> senders{};
  std::array<iovec, batch_size> vectors{};
  std::array<mmsghdr, batch_size> headers{};
};

}  // namespace

Fd open_roomy_socket(int family, int protocol) {
  Fd result(check(socket(family, SOCK_RAW | SOCK_NONBLOCK | SOCK_CLOEXEC, protocol),
                  "open a socket in a node"));
  constexpr int room = 1 << 29;
  for (const int option : {SO_RCVBUFFORCE, SO_SNDBUFFORCE}) {
    check(setsockopt(result.get(), SOL_SOCKET, option, &room, sizeof room), "enlarge a socket");
  }
  return result;
}

void receive_all(const Fd& socket, const DatagramHandler& handle) {
  static Batch batch;
  for (std::size_t count = batch_size; count == batch_size;) {
    const int received = recvmmsg(socket.get(), batch.headers.data(), batch_size, 0, nullptr);
    if (received < 0 && (errno == EAGAIN || errno == EINTR)) {
      return;
    }
    // ENOBUFS ends the model too: the kernel has then dropped packets that no counter shows.
    count = check(received, "receive packets from the kernel");
    for (std::size_t i = 0; i < count; ++i) {
      handle({batch.data[i].data(), batch.headers[i].msg_len}, batch.senders[i]);
      batch.headers[i].msg_hdr.msg_namelen = sizeof batch.senders[i];
    }
  }
}

}  // namespace railyard::datapath
