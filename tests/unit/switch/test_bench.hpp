// Devices joined by cables, and a clock that leaps from one event to the next. No kernel takes
// part.
#pragma once

#include <functional>

#include "controller/switch/device.hpp"

namespace railyard::asic {

inline constexpr Bytes frame_size{4154};

QosProfile lossy_profile();
QosProfile pfc_profile();

/// An RDMA write's middle packet from host `from` to host `to`, with ECT(0).
Packet roce_packet(int from, int to, int dscp = 26, std::uint32_t queue_pair = 17,
                   std::uint32_t sequence = 0);

/// A switch, with the NIC of host N on its port N.
class Star {
 public:
  struct Arrival {
    Seconds time;
    Packet packet;
  };

  Star(std::size_t hosts, const QosProfile& profile, BitRate rate = 25_Gbps, Seconds delay = {});

  /// Edits the settings of a host's NIC, or with `hub` of the switch.
  void change(std::size_t device, const std::function<void(DeviceSettings&)>& edit);
  void send(int from, int to, std::uint32_t packets, int dscp = 26, std::uint32_t queue_pair = 17,
            std::uint32_t first_sequence = 0);
  void run_for(Seconds time);

  [[nodiscard]] LinkCounters link(std::size_t device, std::size_t port = 0) const;
  [[nodiscard]] PriorityCounters queue(std::size_t device, std::size_t port, int priority) const;
  [[nodiscard]] bool holds_packets() const;

  const std::size_t hub;
  Seconds now{};
  std::vector<Arrival> arrivals;  ///< Of data, at hosts.
  std::size_t discarded = 0;

 private:
  struct Member : Wire {
    Member(Star& owner, std::size_t number) : star(owner), index(number) {}
    void deliver(std::size_t port, const Packet& packet) override;
    void discard(const Packet& packet) override;

    Star& star;
    std::size_t index;
    Device device{*this};
  };
  struct Delivery {
    std::size_t device;
    std::size_t port;
    Packet packet;
  };

  void receive(Delivery delivery);

  std::deque<Member> members_;
  std::deque<Delivery> deliveries_;
};

}  // namespace railyard::asic
