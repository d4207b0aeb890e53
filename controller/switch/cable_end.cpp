#include "controller/switch/cable_end.hpp"

#include <algorithm>

namespace railyard::asic {

CableEnd::Fate CableEnd::send(Seconds now, Seconds leaves_at, const Egress& egress, Packet packet) {
  if (const double luck = egress.loss > 0 ? dice_.roll() : 0; luck < egress.loss) {
    wire_.discard(packet);
    return luck < egress.corrupt ? Fate::damaged : Fate::vanishes;
  }
  Seconds delay = egress.delay;
  if (egress.jitter > Seconds{}) {
    delay += egress.jitter * (2 * dice_.roll() - 1);
  }
  if (leaves_at + delay <= now && travelling_.empty()) {
    wire_.deliver(port_, packet);
  } else {
    travelling_.emplace(leaves_at + delay, std::move(packet));
  }
  return Fate::arrives;
}

Seconds CableEnd::advance(Seconds now) {
  for (; !travelling_.empty(); travelling_.erase(travelling_.begin())) {
    const auto& [arrival, packet] = *travelling_.begin();
    if (arrival > now) {
      return arrival;
    }
    wire_.deliver(port_, packet);
  }
  return never;
}

void CableEnd::cut() {
  for (const auto& [arrival, packet] : travelling_) {
    wire_.discard(packet);
  }
  travelling_.clear();
}

bool CableEnd::carries_packets() const { return packets_on_cable() > 0; }

Bytes CableEnd::bytes_on_cable() const {
  Bytes total;
  for (const auto& [arrival, packet] : travelling_) {
    total += packet.header.size;
  }
  return total;
}

std::uint64_t CableEnd::packets_on_cable() const {
  return static_cast<std::uint64_t>(std::ranges::count_if(
      travelling_, [](const auto& entry) { return entry.second.frame.empty(); }));
}

}  // namespace railyard::asic
