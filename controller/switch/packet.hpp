// What the model reads of a packet. The packet itself stays in the kernel.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "common/units.hpp"

namespace railyard::asic {

inline constexpr std::uint32_t roce_udp_port = 4791;
inline constexpr std::uint32_t cnp_opcode = 0x81;
inline constexpr std::size_t ethernet_header = 14;
/// Enough for IPv6, UDP and RoCE's base transport header.
inline constexpr std::size_t header_bytes = 60;

using Address = std::array<char, 16>;  ///< IPv4 takes the first four bytes.

enum class Kind : std::uint8_t { other, request, read_response, acknowledgement, cnp };

struct Header {
  Bytes size;  ///< Of the Ethernet frame.
  bool ipv6 = false;
  int dscp = 0;
  bool ecn_capable = false;  ///< And not marked yet.
  bool marked = false;
  Address source{};
  Address destination{};
  std::uint32_t source_port = 0;
  Kind kind = Kind::other;
  std::uint32_t queue_pair = 0;  ///< The destination's.
  std::uint32_t sequence = 0;    ///< The PSN.
};

/// From the start of an IP packet. Absent if it is none.
std::optional<Header> read_header(std::string_view ip);
/// Big-endian, as on the wire. Bytes past the end count as zero.
std::uint32_t read_number(std::string_view bytes, std::size_t offset, std::size_t length);

/// A queue pair's data, its acknowledgements, or a socket.
struct FlowKey {
  std::uint32_t number = 0;
  Kind kind = Kind::other;
  Address peer{};
  auto operator<=>(const FlowKey&) const = default;
};

FlowKey flow_of(const Header& header);

struct Packet {
  std::uint32_t id = 0;  ///< The kernel's name for it.
  Header header;
  std::optional<std::size_t> ingress;  ///< Absent unless it came in by a modelled port.
  bool forwarded = false;              ///< Otherwise a program in the node sent it.
  bool lossless = false;               ///< It counts against its ingress port.
  bool mark = false;
  std::string frame;  ///< Only of a packet that the model made itself, which has no `id`.
};

}  // namespace railyard::asic
