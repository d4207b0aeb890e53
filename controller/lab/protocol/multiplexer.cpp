#include "controller/lab/protocol/multiplexer.hpp"

#include <cstring>
#include <vector>

namespace railyard {
namespace {

/// Past this backlog on the line, local sockets are left unread, which slows their writers.
constexpr std::size_t line_backlog_limit = 1U << 20U;

template <typename Plain>
std::string_view bytes_of(const Plain& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

pollfd watch(const Fd& fd, bool read, bool write) {
  return {.fd = fd.get(),
          .events = static_cast<short>((read ? POLLIN : 0) | (write ? POLLOUT : 0))};
}

}  // namespace

Multiplexer::Multiplexer(Fd line, Handlers handlers)
    : line_(std::move(line)), handlers_(std::move(handlers)) {
  set_nonblocking(line_.get());
}

void Multiplexer::attach(Fd socket, std::string_view opening) {
  send(Kind::open, next_id_);
  if (!opening.empty()) {
    send(Kind::data, next_id_, opening);
  }
  add_stream(next_id_++, std::move(socket));
}

void Multiplexer::attach_agreed(Fd socket, std::string unread) {
  add_stream(next_id_, std::move(socket));
  streams_[next_id_++].pending = std::move(unread);
}

void Multiplexer::send_heartbeat(Heartbeat heartbeat) {
  send(Kind::heartbeat, 0, bytes_of(heartbeat));
}

void Multiplexer::send(Kind kind, std::uint32_t stream, std::string_view payload) {
  outgoing_ += bytes_of(Header{kind, stream, static_cast<std::uint32_t>(payload.size())});
  outgoing_ += payload;
  ++frames_sent_;
}

void Multiplexer::add_stream(std::uint32_t id, Fd socket) {
  set_nonblocking(socket.get());
  streams_[id].socket = std::move(socket);
}

bool Multiplexer::pump(Seconds timeout, int wake) {
  std::vector<pollfd> watched{watch(line_, true, !outgoing_.empty()),
                              {.fd = wake, .events = POLLIN}};
  for (const auto& [id, stream] : streams_) {
    watched.push_back(watch(stream.socket, outgoing_.size() < line_backlog_limit,
                            !stream.pending.empty() || stream.closing));
  }
  wait_for_events(watched, timeout);

  auto events = watched.begin() + 2;
  for (auto entry = streams_.begin(); entry != streams_.end(); ++events) {
    entry = serve_stream(entry->first, entry->second, events->revents) ? std::next(entry)
                                                                       : streams_.erase(entry);
  }
  if (!outgoing_.empty() && !write_some(line_.get(), outgoing_)) {
    return false;
  }
  if ((watched.front().revents & ~POLLOUT) != 0) {
    const auto data = read_some(line_.get());
    if (data == "") {
      return false;
    }
    incoming_ += data.value_or("");
    deliver_frames();
  }
  return true;
}

bool Multiplexer::serve_stream(std::uint32_t id, Stream& stream, short events) {
  if ((events & POLLOUT) != 0 && !write_some(stream.socket.get(), stream.pending)) {
    stream.pending.clear();
  }
  if (stream.closing && stream.pending.empty()) {
    return false;
  }
  const auto data = (events & ~POLLOUT) != 0 ? read_some(stream.socket.get()) : std::nullopt;
  if (data) {
    send(data->empty() ? Kind::close : Kind::data, id, *data);
  }
  return data != "";
}

void Multiplexer::deliver_frames() {
  std::string_view rest = incoming_;
  while (rest.size() >= sizeof(Header)) {
    Header header{};
    std::memcpy(&header, rest.data(), sizeof header);
    if (rest.size() < sizeof header + header.size) {
      break;
    }
    deliver(header, rest.substr(sizeof header, header.size));
    rest.remove_prefix(sizeof header + header.size);
  }
  incoming_.erase(0, incoming_.size() - rest.size());
}

void Multiplexer::deliver(const Header& header, std::string_view payload) {
  if (header.kind == Kind::heartbeat && payload.size() == sizeof(Heartbeat)) {
    Heartbeat heartbeat;
    std::memcpy(&heartbeat, payload.data(), sizeof heartbeat);
    handlers_.on_heartbeat(heartbeat);
  } else if (header.kind == Kind::open) {
    auto [ours, theirs] = make_socket_pair();
    add_stream(header.stream, std::move(ours));
    handlers_.on_connection(std::move(theirs));
  } else if (const auto found = streams_.find(header.stream); found != streams_.end()) {
    found->second.pending += payload;
    found->second.closing = header.kind == Kind::close;
  }
}

}  // namespace railyard
