// A port's counters only give totals. To tell when a port had a queue, and how fast it sent
// meanwhile, a QueueWatch takes repeated readings of every port and keeps the intervals between
// them.
#pragma once

#include <map>

#include "controller/model/observation/observation.hpp"

namespace railyard {

class QueueWatch {
 public:
  /// Records a reading of all ports, taken at `time`. Returns true if any port has sent anything
  /// since the previous reading.
  bool add(Seconds time, const std::vector<LinkCounters>& reading);
  /// Returns the history of each port that sent anything or had a queue.
  [[nodiscard]] std::vector<QueueHistory> histories() const;

 private:
  /// One port's history so far, and the values of its latest reading.
  struct Watched {
    QueueHistory history;
    Seconds time{};
    std::optional<Seconds> read_at;
    Seconds held{};
    Bytes sent;
    Bytes queued;
    std::uint64_t pause_frames = 0;
  };

  std::map<std::pair<Port, Port>, Watched> links_;
};

}  // namespace railyard
