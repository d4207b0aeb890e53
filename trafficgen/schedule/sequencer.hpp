// Decides which slice of a rank's schedule may go next. It moves no data, so the executor and the
// symbolic tests run the very same logic.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "trafficgen/schedule/dependencies.hpp"
#include "trafficgen/schedule/schedule.hpp"

namespace railyard::traffic {

struct Slice {
  const Step* step = nullptr;
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
};

/// Steps of one kind, peer and channel make a queue, whose slices start and finish in order.
/// Only the constructor allocates.
class Sequencer {
 public:
  explicit Sequencer(RankSchedule schedule);

  [[nodiscard]] std::size_t queues() const { return queues_.size(); }
  /// Tells the queue's kind, peer and channel.
  [[nodiscard]] const Step& first_step(std::size_t queue) const;

  /// Starts the queue's next slice, if there is one and it need not wait.
  std::optional<Slice> start(std::size_t queue);
  /// Finishes the oldest slice that the queue has started.
  void finish(std::size_t queue);
  [[nodiscard]] bool done() const { return unfinished_steps_ == 0; }
  void rewind();

 private:
  struct Queue {
    std::vector<std::size_t> steps;
    std::size_t starting = 0;  ///< Index into `steps`, as is `finishing`.
    std::uint64_t started_bytes = 0;
    std::size_t finishing = 0;
  };

  RankSchedule schedule_;
  std::vector<std::vector<Dependency>> dependencies_;
  std::vector<Queue> queues_;
  std::vector<std::uint64_t> finished_bytes_;
  std::size_t unfinished_steps_ = 0;
};

}  // namespace railyard::traffic
