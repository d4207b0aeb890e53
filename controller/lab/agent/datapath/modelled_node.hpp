// Joins the model of one switch or NIC to the packets of its node.
#pragma once

#include "controller/lab/agent/datapath/frame_socket.hpp"
#include "controller/lab/agent/datapath/packet_queue.hpp"
#include "controller/switch/device.hpp"

namespace railyard::datapath {

class ModelledNode final : private asic::Wire {
 public:
  /// In this thread's network namespace.
  explicit ModelledNode(bool is_nic) : frames_(is_nic) {}

  [[nodiscard]] int packet_event() const { return queue_.fd(); }
  [[nodiscard]] int frame_event() const { return frames_.fd(); }
  [[nodiscard]] const asic::Device& device() const { return device_; }

  void configure(Seconds now, const asic::DeviceSettings& settings);
  void take_packets(Seconds now);
  void take_frames(Seconds now);
  /// Carries out what is due, and says when more will be.
  Seconds advance(Seconds now);

 private:
  void deliver(std::size_t port, const asic::Packet& packet) override;
  void discard(const asic::Packet& packet) override;
  [[nodiscard]] std::optional<std::size_t> port_of(int interface) const;

  PacketQueue queue_;
  FrameSocket frames_;
  asic::Device device_{*this};
  std::map<int, std::size_t> ports_;  ///< By interface index.
  Seconds due_{};
};

}  // namespace railyard::datapath
