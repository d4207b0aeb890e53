#include "controller/model/observation/queue_watch.hpp"

#include <algorithm>

namespace railyard {
namespace {

void record_cable(std::vector<CableReading>& readings, const CableReading& before,
                  const CableReading& now) {
  if (now.lost > before.lost || before.on_cable + now.on_cable > 0) {
    if (readings.empty() || readings.back().time != before.time) {
      readings.push_back(before);
    }
    readings.push_back(now);
  }
}

}  // namespace

bool QueueWatch::add(Seconds time, const std::vector<LinkCounters>& reading) {
  bool moved = false;
  for (const LinkCounters& link : reading) {
    const auto [entry, is_new] = links_.try_emplace({link.from, link.to});
    Watched& last = entry->second;
    std::uint64_t pause_frames = 0;
    for (const PriorityCounters& queue : link.priorities) {
      pause_frames += queue.pause_frames;
    }
    const CableReading cable{time,          link.packets, link.lost,
                             link.on_cable, link.crossed, link.bytes_on_cable};
    if (is_new) {
      last.history.port = link.from;
    } else if (time > last.time) {
      const Seconds length =
          link.read_at && last.read_at ? *link.read_at - *last.read_at : time - last.time;
      QueueWindow window{last.time,   length,     link.held - last.held, link.bytes - last.sent,
                         last.queued, link.queued};
      window.pause_frames = pause_frames - last.pause_frames;
      window.frames = link.packets - last.frames;
      moved = moved || window.sent > Bytes{} || link.on_cable > 0;
      record_cable(last.history.cable, last.cable, cable);
      last.history.peak = std::max(
          last.history.peak,
          BitRate{static_cast<double>(window.sent_on_wire().count) * 8 / window.length.count()});
      if (last.queued + link.queued > Bytes{} || window.pause_frames > 0) {
        for (const PriorityCounters& queue : link.priorities) {
          window.priorities_after.emplace_back(queue.priority, queue.queued);
        }
        last.history.windows.push_back(std::move(window));
      }
    }
    last.time = time;
    last.cable = cable;
    last.read_at = link.read_at;
    last.held = link.held;
    last.sent = link.bytes;
    last.frames = link.packets;
    last.queued = link.queued;
    last.pause_frames = pause_frames;
  }
  return moved;
}

std::vector<QueueHistory> QueueWatch::histories() const {
  std::vector<QueueHistory> found;
  for (const auto& [link, watched] : links_) {
    if (watched.history.peak > BitRate{} || !watched.history.windows.empty() ||
        !watched.history.cable.empty()) {
      found.push_back(watched.history);
    }
  }
  return found;
}

}  // namespace railyard
