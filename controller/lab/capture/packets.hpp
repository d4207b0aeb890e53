// Reads RoCEv2 and TCP packets from tcpdump's pcap, far enough to count and name them. Pure.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/units.hpp"

namespace railyard {

struct CapturedPacket {
  Seconds time{};  ///< Since the capture's first packet.
  std::string source;
  Bytes frame;  ///< Without preamble and FCS.
  Bytes payload;
  std::vector<std::uint32_t> headers;  ///< Their lengths, from Ethernet's to the ICRC's.
  std::string name;
  std::string detail;
  /// RoCE only.
  std::optional<std::uint32_t> opcode;
  std::optional<std::uint32_t> sequence;
  std::optional<std::uint32_t> syndrome;
  /// It opens or closes a TCP connection.
  bool is_set_up = false;
  /// Several TCP segments, which the kernel passed on in one piece.
  bool is_merged = false;
};

/// The pcap must be of this machine's byte order, and hold only RoCEv2 or one TCP connection.
std::vector<CapturedPacket> read_packets(std::string_view pcap);

/// Adds the packets of a later capture, which has the same file header.
void append_pcap(std::string& pcap, std::string_view later);

}  // namespace railyard
