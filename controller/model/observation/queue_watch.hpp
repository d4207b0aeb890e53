// A port's counters only give totals. To tell when a port had a queue, and how fast it sent
// meanwhile, a QueueWatch takes repeated readings of every port and records what changed from each
// reading to the next.
#pragma once

#include <map>

#include "controller/model/observation/observation.hpp"

namespace railyard {

class QueueWatch {
 public:
  /// Records a reading of all ports, taken at `time`. Returns true if any port has sent anything
  /// since the previous reading, or a packet is on a cable.
  bool add(Seconds time, const std::vector<LinkCounters>& reading);
  /// Returns the history of each port that sent anything or had a queue.
  [[nodiscard]] std::vector<QueueHistory> histories() const;

 private:
  /// One port's history so far, and the values of its latest reading.
  struct Watched {
    QueueHistory history;
    Seconds time{};                  ///< When the reading of all ports was taken.
    std::optional<Seconds> read_at;  ///< When this port was read, if ports are read one by one.
    Seconds held{};  ///< How long pauses and congestion control have held the port back in all.
    Bytes sent;
    std::uint64_t frames = 0;
    Bytes queued;
    std::uint64_t pause_frames = 0;
    CableReading cable;
  };

  /// The key is the sending port and the port at the other end of its cable.
  std::map<std::pair<Port, Port>, Watched> links_;
};

}  // namespace railyard
