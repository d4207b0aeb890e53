// The ranks (processes) of a job coordinate through rank 0, over TCP connections that are separate
// from the traffic being measured. A ControlLink is one end of such a connection. It sends and
// receives frames, each a kind and a body, without blocking. rendezvous.hpp gives them their
// meaning.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "common/posix/descriptor.hpp"
#include "trafficgen/transport/event_loop.hpp"

namespace railyard::traffic {

enum class Frame : std::uint32_t {
  /// A rank introduces itself. This enumerator's number is one that a stray client is unlikely to
  /// send by chance.
  hello = 0x52594431,
  /// Rank 0 refuses a process that has connected, for example one from another job.
  refusal,
  gather,
  broadcast,
  /// A message from one rank to another, which rank 0 passes on.
  note,
  progress,  ///< A rank tells rank 0 that it has made progress.
  alive,     ///< Rank 0 shows that it is still running.
  stalled,   ///< Rank 0 has seen no progress, and asks each rank what is stuck.
  /// A rank reports its failure to rank 0.
  failure,
  /// Rank 0 ends a job that has failed.
  stop,
  /// A rank of a failed job sends its statistics to rank 0.
  last_words
};

class ControlLink {
 public:
  struct Handlers {
    std::function<void(Frame, std::string_view)> on_frame;
    std::function<void()> on_close;
  };

  ControlLink(EventLoop& loop, Fd socket, Handlers handlers);

  /// Sends a frame without blocking. It does nothing once the link has closed.
  void send(Frame kind, std::string_view body = {});
  void close();
  /// Allows frames of any size. Until this is called, a received frame above 64 KiB closes the
  /// link.
  void trust() { largest_frame_ = UINT32_MAX; }

  [[nodiscard]] bool is_open() const { return socket_.is_open(); }
  [[nodiscard]] const Fd& socket() const { return socket_; }

 private:
  void write_some();
  /// Reads from the socket into `inbox_`. Returns false if the connection has closed or failed.
  bool read_some();
  /// Hands each whole frame in `inbox_` to the handler. Returns false if a frame is invalid.
  bool deliver();

  Fd socket_;
  Handlers handlers_;
  std::optional<Watch> watch_;
  std::string inbox_;
  std::string outbox_;
  std::uint32_t largest_frame_ = 65536;
};

}  // namespace railyard::traffic
