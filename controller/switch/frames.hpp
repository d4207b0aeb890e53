// The frames that the model itself puts on cables.
#pragma once

#include "controller/model/fabric/qos.hpp"
#include "controller/switch/packet.hpp"

namespace railyard::asic {

inline constexpr std::uint16_t mac_control_type = 0x8808;
inline constexpr std::uint32_t longest_pause = 0xffff;

/// A quantum is the time of 512 bits (IEEE 802.1Qbb).
constexpr Seconds pause_time(std::uint32_t quanta, BitRate rate) {
  return Bytes{std::uint64_t{quanta} * 64} / rate;
}

/// Zero quanta let the far end go on.
std::string pause_frame(std::string_view source_mac, int priority, std::uint32_t quanta);

/// The quanta for each priority that the frame names.
using PauseRequest = std::array<std::optional<std::uint32_t>, priority_count>;
std::optional<PauseRequest> read_pause(std::string_view frame);

/// The congestion notification packet (RoCEv2 annex, A17.9.3) that answers a marked frame. It names
/// the queue pair that the frame named: only the verbs know the sender's own number.
std::string cnp_frame(std::string_view marked_frame, const Header& marked, int dscp);

}  // namespace railyard::asic
