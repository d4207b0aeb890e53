// What happens to a packet once its port has sent it: loss, and the time that it travels.
#pragma once

#include <map>
#include <random>

#include "controller/switch/packet.hpp"
#include "controller/switch/settings.hpp"

namespace railyard::asic {

/// How a device's decisions take effect.
class Wire {
 public:
  virtual ~Wire() = default;
  /// The packet reaches the far end of the port's cable now.
  virtual void deliver(std::size_t port, const Packet& packet) = 0;
  virtual void discard(const Packet& packet) = 0;
};

/// The same sequence with every standard library, which its distributions do not promise.
class Dice {
 public:
  explicit Dice(std::uint64_t seed = 0) : engine_(seed) {}
  /// At least 0, and below 1.
  double roll() { return static_cast<double>(engine_() >> 11U) * 0x1p-53; }

 private:
  std::mt19937_64 engine_;
};

class CableEnd {
 public:
  enum class Fate { arrives, vanishes, damaged };

  CableEnd(Wire& wire, std::size_t port) : wire_(wire), port_(port) {}

  void seed(std::uint64_t seed) { dice_ = Dice(seed); }
  Fate send(Seconds now, const Egress& egress, Packet packet);
  /// Delivers what has arrived, and gives the time of the next arrival.
  Seconds advance(Seconds now);
  void cut();
  /// The model's own frames aside.
  [[nodiscard]] bool carries_packets() const;

 private:
  Wire& wire_;
  std::size_t port_;
  Dice dice_;
  std::multimap<Seconds, Packet> travelling_;
};

}  // namespace railyard::asic
