// A rank's memory and connections: shared memory inside its domain, and verbs or TCP outside.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "trafficgen/runtime/executor.hpp"
#include "trafficgen/runtime/roster.hpp"
#include "trafficgen/runtime/statistics.hpp"

namespace railyard::traffic {

/// Ranks that run collectives together. Schedules count their members from 0.
struct Group {
  Group(int group_index, std::vector<int> group_ranks, const Roster& roster, int rank);

  [[nodiscard]] int size() const { return static_cast<int>(ranks.size()); }
  [[nodiscard]] RankSchedule schedule(const Call& call) const;
  /// For one of this rank's send or receive steps.
  [[nodiscard]] ConnectionId connection_for(const Step& step) const;

  int index;
  std::vector<int> ranks;
  std::vector<Seat> seats;
  int position;  ///< This rank's.
};

/// All that a rank will use. It is set up at once, before anything is timed.
struct Needs {
  void add_schedule(const Group& group, const RankSchedule& schedule);
  void add_buffer(Bytes size) { buffer_bytes += Arena::footprint(size.count); }

  std::set<ConnectionId> connections;
  std::map<int, int> staging_rings;  ///< By group, whose collectives take turns with them.
  std::uint64_t buffer_bytes = 0;
};

class Network {
 public:
  Network(EventLoop& loop, Rendezvous& rendezvous, const Options& options, const Roster& roster);

  /// Every rank calls it once. It returns when all of the job's connections are up.
  void connect(const Needs& needs);
  std::span<std::byte> allocate(Bytes size) { return arena_->allocate(size.count); }
  Executor make_executor(const Group& group, const Call& call, std::span<std::byte> input,
                         std::span<std::byte> output);

  /// Grows whenever data moves.
  [[nodiscard]] std::uint64_t progress() const { return context_ ? context_->progress : 0; }
  /// For people: "mlx5_0:1".
  [[nodiscard]] std::string description() const;
  /// Can be called at any stage, also after a failure.
  void add_statistics(RankStatistics& statistics) const;

  // The options, with what they leave open settled for this machine.
  [[nodiscard]] TcpSettings tcp_settings() const;
  [[nodiscard]] std::vector<ChosenPort> find_ports() const;
  [[nodiscard]] VerbsSettings verbs_settings(const ChosenPort& chosen) const;

  int iteration = 0;  ///< What failover events are dated with.

 private:
  struct Link {
    Medium medium = Medium::shm;
    std::unique_ptr<Connection> connection;
    bool accepted = false;
  };

  [[nodiscard]] int peer_of(ConnectionId id) const;
  [[nodiscard]] Medium medium_for(ConnectionId id) const;
  Transport make_transport(Medium medium);
  Transport open_verbs();
  void on_note(std::string_view note);

  EventLoop& loop_;
  Rendezvous& rendezvous_;
  const Options& options_;
  const Roster& roster_;
  std::optional<Arena> arena_;
  std::optional<TransportContext> context_;
  std::vector<ChosenPort> ports_;
  std::vector<std::optional<std::uint64_t>> retransmits_before_;
  std::optional<int> retry_count_;
  std::map<Medium, Transport> transports_;
  std::map<ConnectionId, Link> links_;
  bool offered_ = false;
  std::vector<std::string> early_notes_;
  std::map<int, std::span<std::byte>> staging_;
  std::vector<FailoverEvent> failovers_;
};

}  // namespace railyard::traffic
