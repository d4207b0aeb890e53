// What a lab and its railyard-asic say to each other. Each request has one answer.
#pragma once

#include <sys/types.h>

#include <variant>

#include "controller/model/observation/observation.hpp"
#include "controller/switch/settings.hpp"

namespace railyard::datapath {

/// Each node sends what the model is to hold to this NFQUEUE.
inline constexpr std::uint16_t queue_number = 4791;
/// The model leaves this mark on a packet whose header is to say "congestion experienced".
inline constexpr std::uint32_t congestion_mark = 0x52ce0000;

/// Always names the same nodes, and their ports, in the same order. Answered by a `Setup` that
/// says what the model then has.
struct Setup {
  double dilation = 1;
  std::vector<pid_t> nodes;
  std::vector<asic::DeviceSettings> devices;
};

struct SetupRequest {};
struct ReadingRequest {};

struct Reading {
  std::vector<LinkCounters> ports;  ///< In the order of the setup, and without names.
  bool holds_packets = false;
};

using Message = std::variant<Setup, SetupRequest, ReadingRequest, Reading>;

/// False if the other side has gone.
bool send_message(int socket, Message message);
/// Absent if the other side has gone.
std::optional<Message> receive_message(int socket);

}  // namespace railyard::datapath
