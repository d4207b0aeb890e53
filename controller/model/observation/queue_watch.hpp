// A port's counters only give totals. To tell when a port had a queue, and how fast it sent
// meanwhile, a QueueWatch takes repeated readings of every port and keeps the intervals between
// them.
#pragma once

#include <map>

#include "controller/model/observation/observation.hpp"

namespace railyard {

class QueueWatch {
 public:
  /// True if any port has sent anything since the last reading.
  bool add(Seconds time, const std::vector<LinkCounters>& reading);
  [[nodiscard]] std::vector<QueueHistory> histories() const;

 private:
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
