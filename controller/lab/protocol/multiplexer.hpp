// The sandbox has one serial line to the outside. This carries many connections over it.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "controller/system/fd.hpp"

namespace railyard {

/// A guest that finds this file serves the request in it, and then stops itself to be saved.
inline constexpr const char* built_in_request = "first-request";
/// Writing 1 to this I/O port, QEMU's pvpanic device, stops the guest at that very instruction.
inline constexpr int stop_port = 0x505;

/// The guest's sign of life.
struct Heartbeat {
  Seconds guest_time{};
  /// A request other than a user's command is in progress, so time should run as fast as it can.
  bool working = false;
};

/// Not thread-safe: one thread calls everything. Only the host's end opens connections.
class Multiplexer {
 public:
  struct Handlers {
    std::function<void(Fd)> on_connection;
    std::function<void(Heartbeat)> on_heartbeat;
  };

  Multiplexer(Fd line, Handlers handlers);

  /// Joins a local socket to a new connection at the other end, which first gets `opening`.
  void attach(Fd socket, std::string_view opening = {});
  /// The first connection, if both ends know of it without a word. `unread` goes to the socket.
  void attach_agreed(Fd socket, std::string unread = {});
  void send_heartbeat(Heartbeat heartbeat);
  /// Moves what is ready, waiting at most `timeout` for that or for `wake` to become readable.
  /// False once the other end has gone.
  bool pump(Seconds timeout, int wake = -1);

  [[nodiscard]] bool has_connections() const { return !streams_.empty(); }
  [[nodiscard]] std::size_t unsent() const { return outgoing_.size(); }
  /// Grows with everything that this end sends.
  [[nodiscard]] std::uint64_t frames_sent() const { return frames_sent_; }

 private:
  enum class Kind : std::uint32_t { open, data, close, heartbeat };
  struct Header {
    Kind kind;
    std::uint32_t stream;
    std::uint32_t size;
  };
  struct Stream {
    Fd socket;
    std::string pending;
    bool closing = false;
  };

  void send(Kind kind, std::uint32_t stream, std::string_view payload = {});
  void add_stream(std::uint32_t id, Fd socket);
  void deliver_frames();
  void deliver(const Header& header, std::string_view payload);
  /// False once the stream is finished.
  bool serve_stream(std::uint32_t id, Stream& stream, short events);

  Fd line_;
  Handlers handlers_;
  std::string incoming_;
  std::string outgoing_;
  std::map<std::uint32_t, Stream> streams_;
  std::uint32_t next_id_ = 0;
  std::uint64_t frames_sent_ = 0;
};

}  // namespace railyard
