// Runs one rank's schedule on connections.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "trafficgen/schedule/sequencer.hpp"
#include "trafficgen/transport/connection.hpp"

namespace railyard::traffic {

struct Buffers {
  std::span<std::byte> input;
  std::span<std::byte> output;
  std::span<std::byte> staging;  ///< The schedule's rings, one after another.
};

/// Only the constructor allocates. Executors that share connections must take turns.
class Executor {
 public:
  /// Gives the connection for a send or receive step.
  using Connector = std::function<Connection&(const Step&)>;

  Executor(const Call& call, int ranks, RankSchedule schedule, Buffers buffers,
           const Connector& connection_for);

  void start();
  /// Does all that can be done without waiting. Returns whether the collective is complete.
  bool advance();

 private:
  struct Link {
    std::size_t queue = 0;
    Connection* connection = nullptr;
    std::uint64_t completed = 0;
  };

  // These return whether anything happened.
  bool collect(Link& link);
  bool post(const Link& link);
  bool compute(std::size_t queue);
  [[nodiscard]] std::span<std::byte> memory(Location place, const Slice& slice) const;

  Call call_;
  int ranks_;
  Buffers buffers_;
  Sequencer sequencer_;
  std::vector<Link> links_;
  std::vector<std::size_t> local_queues_;
};

}  // namespace railyard::traffic
