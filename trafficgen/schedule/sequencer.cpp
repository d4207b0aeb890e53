#include "trafficgen/schedule/sequencer.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace railyard::traffic {

Sequencer::Sequencer(RankSchedule schedule)
    : schedule_(std::move(schedule)),
      dependencies_(find_dependencies(schedule_)),
      finished_bytes_(schedule_.steps.size()),
      unfinished_steps_(schedule_.steps.size()) {
  std::map<std::tuple<Step::Kind, int, int>, std::size_t> queue_of;
  for (std::size_t index = 0; index < schedule_.steps.size(); ++index) {
    const Step& step = schedule_.steps[index];
    const auto [entry, is_new] =
        queue_of.try_emplace({step.kind, step.peer, step.channel}, queues_.size());
    if (is_new) {
      queues_.emplace_back();
    }
    queues_[entry->second].steps.push_back(index);
  }
}

const Step& Sequencer::first_step(std::size_t queue) const {
  return schedule_.steps[queues_[queue].steps.front()];
}

std::optional<Slice> Sequencer::start(std::size_t queue) {
  Queue& state = queues_[queue];
  if (state.starting == state.steps.size()) {
    return std::nullopt;
  }
  const std::size_t index = state.steps[state.starting];
  const Step& step = schedule_.steps[index];
  const std::uint64_t offset = state.started_bytes;
  const std::uint64_t end = std::min(step.bytes, offset + step.slice_bytes);
  for (const Dependency& dependency : dependencies_[index]) {
    if (!dependency.allows(end, finished_bytes_[dependency.other])) {
      return std::nullopt;
    }
  }
  state.started_bytes = end;
  if (end == step.bytes) {
    ++state.starting;
    state.started_bytes = 0;
  }
  return Slice{&step, offset, end - offset};
}

void Sequencer::finish(std::size_t queue) {
  Queue& state = queues_[queue];
  const std::size_t index = state.steps[state.finishing];
  const Step& step = schedule_.steps[index];
  finished_bytes_[index] = std::min(step.bytes, finished_bytes_[index] + step.slice_bytes);
  if (finished_bytes_[index] == step.bytes) {
    ++state.finishing;
    --unfinished_steps_;
  }
}

void Sequencer::rewind() {
  for (Queue& queue : queues_) {
    queue.starting = queue.finishing = queue.started_bytes = 0;
  }
  std::ranges::fill(finished_bytes_, 0);
  unfinished_steps_ = schedule_.steps.size();
}

}  // namespace railyard::traffic
