// Lets an algorithm be written as one sequence of transfers for the whole job. Since that sequence
// could run from first to last, the schedules that are cut from it cannot deadlock.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "trafficgen/schedule/layout.hpp"
#include "trafficgen/schedule/outline.hpp"

namespace railyard::traffic {

struct Transfer {
  int from = 0;
  int to = 0;
  int channel = 0;
  Buffer source = Buffer::input;
  Range range;  ///< In the source, and unless told otherwise in the receiver's output.
  std::uint64_t slice_bytes = 0;
};

/// What the receiver of a transfer reduces it with.
struct Merge {
  Buffer operand = Buffer::input;
  bool completes_reduction = false;
  bool always_staged = false;
};

class Builder {
 public:
  /// With `only_rank`, the steps of other ranks are dropped.
  Builder(const Call& call, const std::vector<Seat>& seats, std::optional<int> only_rank);
  /// Keeps no steps, and adds the transfers to `outline` instead.
  Builder(const Call& call, const std::vector<Seat>& seats, std::vector<Phase>& outline);

  [[nodiscard]] const std::vector<Ranks>& domains() const { return domains_; }

  /// Into the receiver's output. A transfer from a rank to itself is a copy.
  void move(const Transfer& transfer, std::optional<std::uint64_t> output_offset = {});
  /// Reduced into the receiver's output.
  void merge(const Transfer& transfer, Merge how);
  /// Calls `step` with 1, 2, ... for a ring of these ranks, in which it passes every chunk on once.
  void go_round(const Ranks& ring, int channel, const std::function<void(int)>& step);

  std::vector<RankSchedule> finish() && { return std::move(schedules_); }

 private:
  using Key = std::tuple<int, int, int>;

  [[nodiscard]] Location locate(Buffer buffer, std::uint64_t offset) const;
  [[nodiscard]] bool keeps(int rank) const { return !only_rank_ || rank == *only_rank_; }
  [[nodiscard]] std::optional<int> relay_for(const Transfer& transfer) const;
  void add_stream(const Transfer& transfer);
  void add(int rank, const Step& step);
  Location stage(int rank, int peer, int channel, std::uint64_t bytes);
  /// Returns the receive step, whose destination is a staging ring unless one is given.
  Step deliver(const Transfer& transfer, std::optional<Location> destination);

  const Call& call_;
  const std::vector<Seat>& seats_;
  std::optional<int> only_rank_;
  std::vector<Ranks> domains_;
  std::vector<std::size_t> domain_of_;
  std::vector<RankSchedule> schedules_;
  std::map<Key, Location> staging_;  ///< The next free place, by rank, peer and channel.
  std::vector<Phase>* outline_ = nullptr;
  std::size_t phase_ = 0;
  std::map<std::pair<int, int>, std::size_t> laps_;  ///< Rings gone round, by channel and rank.
};

}  // namespace railyard::traffic
