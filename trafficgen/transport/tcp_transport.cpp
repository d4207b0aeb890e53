#include "trafficgen/transport/tcp_transport.hpp"

#include <netinet/tcp.h>

#include <algorithm>
#include <deque>

#include "common/lists.hpp"
#include "common/text.hpp"

namespace railyard::traffic {
namespace {

tcp_info info_of(const Fd& socket) {
  tcp_info info{};
  socklen_t size = sizeof info;
  getsockopt(socket.get(), IPPROTO_TCP, TCP_INFO, &info, &size);
  return info;
}

class TcpConnection final : public Connection {
 public:
  TcpConnection(TransportContext& context, ConnectionId id, const TcpSettings& settings)
      : Connection(context, id, settings.ports.size()), sending_(id.sender == context.rank) {
    for (int number = 0; number < settings.sockets; ++number) {
      for (int plane = 0; plane < std::ssize(settings.ports); ++plane) {
        streams_.emplace_back(context, settings, id, plane, number,
                              [this, index = streams_.size()] { move_data(index); });
      }
    }
  }

  [[nodiscard]] std::string offer() const override {
    return join(transformed(streams_, &Stream::offer), "");
  }

  void accept(std::string_view offer) override {
    for (Stream& stream : streams_) {
      stream.accept(offer);
    }
  }

  [[nodiscard]] bool established() const override {
    return std::ranges::all_of(streams_, &Stream::connected);
  }

  void flush() override {
    for (std::size_t index = 0; index < streams_.size(); ++index) {
      if (streams_[index].connected() && !streams_[index].waiting()) {
        move_data(index);
      }
    }
  }

  void blame_stall() const override {
    for (const Stream& stream : streams_) {
      if (sending_ && (!stream.connected() || info_of(stream.fd()).tcpi_retransmits > 0)) {
        stream.fail("its TCP segments are not acknowledged");
      }
    }
  }

  [[nodiscard]] std::uint64_t retransmits() const override {
    std::uint64_t total = 0;
    for (const Stream& stream : streams_) {
      total += info_of(stream.fd()).tcpi_total_retrans;
    }
    return total;
  }

 private:
  struct Stream : DataSocket {
    using DataSocket::DataSocket;

    /// The next byte to move is `offset` bytes into this stream's part of this message.
    std::uint64_t message = 0;
    std::size_t offset = 0;
  };

  /// Both ends cut a message the same way, so the streams need no headers.
  [[nodiscard]] std::span<std::byte> part_for(std::size_t index) const {
    const std::span<std::byte> whole = message(streams_[index].message);
    const std::size_t start = whole.size() * index / streams_.size();
    return whole.subspan(start, whole.size() * (index + 1) / streams_.size() - start);
  }

  void move_data(std::size_t index) {
    Stream& stream = streams_[index];
    while (stream.message < posted_) {
      const std::span<std::byte> rest = part_for(index).subspan(stream.offset);
      if (rest.empty()) {
        ++stream.message;
        stream.offset = 0;
        continue;
      }
      const std::size_t moved = sending_ ? stream.send(rest) : stream.receive(rest);
      if (moved == 0) {
        break;
      }
      stream.offset += moved;
      payload_bytes_[stream.plane()] += sending_ ? moved : 0;
    }
    completed_ = std::ranges::min_element(streams_, {}, &Stream::message)->message;
  }

  bool sending_;
  std::deque<Stream> streams_;
};

}  // namespace

Transport make_tcp_transport(TransportContext& context, const TcpSettings& settings) {
  return [&context, settings](ConnectionId id) {
    return std::make_unique<TcpConnection>(context, id, settings);
  };
}

}  // namespace railyard::traffic
