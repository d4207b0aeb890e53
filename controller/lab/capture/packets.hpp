// To show how RDMA and TCP carry the same data, Railyard captures a transfer with tcpdump and lists
// its packets. This file parses the pcap data far enough to name each RoCEv2 or TCP packet, and to
// tell its headers from its payload. It does no I/O.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/units.hpp"

namespace railyard {

struct CapturedPacket {
  Seconds time{};      ///< The time since the capture's first packet.
  std::string source;  ///< The source IP address.
  Bytes frame;         ///< The size of the Ethernet frame, without preamble and FCS.
  Bytes payload;
  /// The length in bytes of everything but the payload, in order: from the Ethernet header to
  /// RoCE's trailing checksum (ICRC).
  std::vector<std::uint32_t> headers;
  std::string name;    ///< For example "WRITE First" or "TCP SYN,ACK".
  std::string detail;  ///< The fields of a RoCE extension header, as text.
  // Only RoCE packets have an opcode and a sequence number (PSN). An ACK, a NAK and some READ
  // responses also have a syndrome, which is their status code.
  std::optional<std::uint32_t> opcode;
  std::optional<std::uint32_t> sequence;
  std::optional<std::uint32_t> syndrome;
  /// This is true if the packet opens or closes a TCP connection.
  bool is_set_up = false;
  /// This is true if the packet is several TCP segments, which the kernel passed on in one piece.
  bool is_merged = false;
};

/// Parses the content of a pcap file. It must be in this machine's byte order, and hold only RoCEv2
/// or one TCP connection.
std::vector<CapturedPacket> read_packets(std::string_view pcap);

/// Appends the packets of the capture `later`, which must have the same file header as `pcap`.
void append_pcap(std::string& pcap, std::string_view later);

}  // namespace railyard
