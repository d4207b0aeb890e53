// A collective as data: for each rank, a list of steps. The executor runs it; a predictor prices
// it.
//
// A rank's steps give the result that they would give one after another, but they overlap: a byte
// of a step waits only for the earlier steps that touch the same byte of memory. The sends of a
// connection (sender, receiver, channel) match its receives in order, and in size.
#pragma once

#include <cstdint>
#include <vector>

#include "trafficgen/schedule/collective.hpp"

namespace railyard::traffic {

/// Where a rank sits.
struct Seat {
  static constexpr int no_domain = -1;
  int domain = no_domain;  ///< Ranks of one scale-up domain talk without the fabric.
  int rail = 0;
};

constexpr bool share_domain(Seat a, Seat b) {
  return a.domain != Seat::no_domain && a.domain == b.domain;
}

/// Data that cannot land in its destination passes through a ring of this size, one a connection.
constexpr std::uint64_t staging_ring_bytes = (128_KiB).count;
constexpr std::uint64_t staging_slice_bytes = staging_ring_bytes / 4;

enum class Buffer : std::uint8_t { input, output, staging };

struct Location {
  Buffer buffer = Buffer::input;
  std::uint64_t offset = 0;  ///< In a staging ring it only grows, and is used modulo the size.
  int ring = 0;
  bool operator==(const Location&) const = default;
};

struct Step {
  enum class Kind : std::uint8_t {
    send,     ///< `source` to `peer`.
    receive,  ///< From `peer` into `destination`.
    reduce,   ///< `destination` = `source` op `operand`, where `source` came from `peer`.
    copy      ///< `source` to `destination`.
  };
  Kind kind = Kind::copy;
  int peer = 0;
  int channel = 0;
  std::uint64_t bytes = 0;
  std::uint64_t slice_bytes = 0;  ///< The step proceeds, and is pipelined, in slices of this size.
  Location source;
  Location operand;
  Location destination;
  bool completes_reduction = false;  ///< An average divides here.
};

struct RankSchedule {
  std::vector<Step> steps;
  int staging_rings = 0;
};

/// For rings, chains and trees across several domains, one for each rank of the largest domain, so
/// that every NIC is used. Otherwise 1.
int default_channels(const Call& call, const std::vector<Seat>& seats);

/// One schedule for each seat. Throws InputError if the call does not fit the seats.
std::vector<RankSchedule> make_schedules(const Call& call, const std::vector<Seat>& seats);
/// The same as make_schedules()[rank], without the memory for the others.
RankSchedule make_schedule(const Call& call, const std::vector<Seat>& seats, int rank);

}  // namespace railyard::traffic
