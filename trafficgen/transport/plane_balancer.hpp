// A connection can spread its data over several planes, which are parallel networks. If one plane
// is slow, an even split makes every message wait for it. With `--failover adaptive`, a
// PlaneBalancer chooses the plane for each piece of data instead.
//
// The planes share one window of unacknowledged bytes, in proportion to what each has recently
// delivered. A slow plane delivers less than its share, so its share shrinks. That goes on until
// data takes equally long on every plane, and the planes finish each message together.
#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <vector>

namespace railyard::traffic {

class PlaneBalancer {
 public:
  struct Choice {
    int plane = 0;
    std::uint64_t bytes = 0;  ///< The most to send on that plane now.
  };

  PlaneBalancer(int planes, std::uint64_t window_bytes);

  /// Chooses the usable plane that has filled the least of its share of the window. Returns nothing
  /// if all of them have filled their shares.
  [[nodiscard]] std::optional<Choice> choose(std::bitset<8> usable) const;
  void on_sent(int plane, std::uint64_t bytes) { planes_[plane].in_flight += bytes; }
  void on_delivered(int plane, std::uint64_t bytes);
  /// Forgets the plane's bytes in flight, and makes all shares equal. Call it when a plane is lost
  /// or comes back.
  void reset(int plane);

 private:
  struct Plane {
    double share = 0;
    std::uint64_t in_flight = 0;
  };

  double window_bytes_;
  std::vector<Plane> planes_;
};

}  // namespace railyard::traffic
