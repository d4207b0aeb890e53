// A TCP connection between a rank and rank 0, which carries typed frames.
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
  hello = 0x52594431,  ///< Far from anything that a stray client would send first.
  refusal,
  gather,
  broadcast,
  note,
  progress,  ///< To rank 0: data has moved here.
  alive,     ///< From rank 0.
  stalled,   ///< From rank 0: the deadline has passed, so say what is stuck.
  failure,
  stop,
  last_words
};

class ControlLink {
 public:
  struct Handlers {
    std::function<void(Frame, std::string_view)> on_frame;
    std::function<void()> on_close;
  };

  ControlLink(EventLoop& loop, Fd socket, Handlers handlers);

  /// Never blocks, and does nothing once the link has closed.
  void send(Frame kind, std::string_view body = {});
  void close();
  /// Until this is called, a large frame closes the link.
  void trust() { largest_frame_ = UINT32_MAX; }

  [[nodiscard]] bool is_open() const { return socket_.is_open(); }
  [[nodiscard]] const Fd& socket() const { return socket_; }

 private:
  void write_some();
  /// Both return false if the link is no good any more.
  bool read_some();
  bool deliver();

  Fd socket_;
  Handlers handlers_;
  std::optional<Watch> watch_;
  std::string inbox_;
  std::string outbox_;
  std::uint32_t largest_frame_ = 65536;
};

}  // namespace railyard::traffic
