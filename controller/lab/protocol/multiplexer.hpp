// The sandbox, the QEMU guest in which the emulated network runs, has no network card. All requests
// reach it over one serial line. A Multiplexer at each end carries many connections over that line,
// as frames with a connection's number, and presents each connection as a local socket.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "controller/system/fd.hpp"

namespace railyard {

/// The name of a file in the guest's root folder that holds an encoded request. A guest that has
/// this file carries out the request after booting, and then stops so that the host can save its
/// state as a snapshot.
inline constexpr const char* built_in_request = "first-request";
/// Writing 1 to this I/O port, QEMU's pvpanic device, stops the guest at that very instruction.
inline constexpr int stop_port = 0x505;

/// The guest sends this regularly, to show that it is alive and what its clock says.
struct Heartbeat {
  Seconds guest_time{};
  /// This is true while a request other than a user's command is in progress. The host then lets
  /// the guest's clock run as fast as it can.
  bool working = false;
};

/// This class is not thread-safe. Only the host's end may open connections.
class Multiplexer {
 public:
  struct Handlers {
    /// Gets the socket of a connection that the host opened.
    std::function<void(Fd)> on_connection;
    std::function<void(Heartbeat)> on_heartbeat;
  };

  Multiplexer(Fd line, Handlers handlers);

  /// Opens a connection, and joins `socket` to it. The other end receives `opening` first.
  void attach(Fd socket, std::string_view opening = {});
  /// Joins `socket` to the first connection without announcing it, so both ends must call this. It
  /// is used for the `built_in_request`. `unread` is written to the socket as if it had arrived.
  void attach_agreed(Fd socket, std::string unread = {});
  void send_heartbeat(Heartbeat heartbeat);
  /// Waits until data can move, `wake` is readable or `timeout` has passed, and then moves what is
  /// ready. Returns false once the other end has closed the line.
  bool pump(Seconds timeout, int wake = -1);

  [[nodiscard]] bool has_connections() const { return !streams_.empty(); }
  /// Returns the number of bytes that are waiting to be written to the line.
  [[nodiscard]] std::size_t unsent() const { return outgoing_.size(); }
  /// Returns the number of frames that this end has sent.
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
    std::string pending;  ///< Bytes from the line that have yet to be written to the socket.
    bool closing = false;
  };

  void send(Kind kind, std::uint32_t stream, std::string_view payload = {});
  void add_stream(std::uint32_t id, Fd socket);
  void deliver_frames();
  void deliver(const Header& header, std::string_view payload);
  /// Moves the stream's data in both directions. Returns false once the stream has ended.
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
