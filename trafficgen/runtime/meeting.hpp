// How the ranks first find rank 0, in any order, and whom it lets in.
#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "trafficgen/runtime/control_link.hpp"
#include "trafficgen/runtime/options.hpp"

namespace railyard::traffic {

struct Hello {
  int rank = 0;
  std::string token;
  std::string name;
  std::string settings;  ///< From shared_settings().

  [[nodiscard]] std::string encode() const;
};

/// Tries until rank 0 answers. Throws FabricError when patience runs out.
Fd dial_rank_0(EventLoop& loop, const Identity& identity, Seconds patience);

/// Rank 0's listener. A caller without the job's token is refused, and the job goes on.
class Reception {
 public:
  struct Handlers {
    std::function<void(const Hello&)> on_arrival;
    std::function<void(int rank, Frame, std::string_view)> on_frame;
    std::function<void(int rank)> on_close;
  };

  Reception(EventLoop& loop, Identity identity, Handlers handlers);

  /// Null until that rank has arrived.
  [[nodiscard]] ControlLink* link(int rank) const { return links_.at(rank); }
  [[nodiscard]] bool complete() const { return arrivals_ == identity_.ranks - 1; }

 private:
  struct Caller {
    std::optional<ControlLink> link;
    std::optional<int> rank;
  };

  void accept();
  void greet(Caller& caller, Frame kind, std::string_view body);
  /// Empty if there is none.
  [[nodiscard]] std::string objection(const Hello& hello) const;

  EventLoop& loop_;
  Identity identity_;
  Handlers handlers_;
  Fd listener_;
  Watch watch_;
  std::deque<Caller> callers_;
  std::vector<ControlLink*> links_;
  int arrivals_ = 0;
};

}  // namespace railyard::traffic
