// The job's control plane: a star of TCP connections around rank 0, outside the fabric under test.
// It carries barriers and set-up, keeps the deadline, and ends every rank when one fails.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "trafficgen/runtime/failure.hpp"
#include "trafficgen/runtime/meeting.hpp"
#include "trafficgen/transport/socket.hpp"

namespace railyard::traffic {

/// How a job ended. Other ranks than 0 learn only the first failure.
struct Ending {
  std::vector<Failure> failures;  ///< Earliest first.
  std::vector<std::string> last_words;
};

class Rendezvous {
 public:
  /// Set by the owner of the connections.
  struct Hooks {
    std::function<void(std::string_view)> on_note = [](std::string_view) {};
    std::function<std::uint64_t()> progress = [] { return 0; };
    /// May throw what it knows about why the job is stuck.
    std::function<void()> blame_stall = [] {};
    /// How long rank 0 waits, after a failure, to hear of others with the same cause.
    Seconds grace{0.2};
  };

  Rendezvous(EventLoop& loop, const Options& options);

  /// At rank 0, returns when all have come. `patience` replaces the deadline from here on.
  void join(Seconds patience);

  /// Sleeps until `done()`, which is asked after each event. Throws Stopped if the job fails.
  template <typename Done>
  void wait_until(Done done) {
    while (!done()) {
      throw_if_stopped();
      loop_.run_one();
    }
  }
  /// For long stretches of work without a wait: counts as progress, and keeps in touch.
  void pulse();
  /// While this is set, the job counts as making progress.
  void excuse(bool excused) {
    excused_ = excused;
    ++own_progress_;
  }

  /// Rank 0 waits, and gets everyone's. The others go on at once, with nothing.
  std::vector<std::string> gather(const std::string& mine);
  std::string broadcast(const std::string& from_rank_0 = {});
  void barrier();
  void send_note(int rank, std::string_view note);

  /// Ends a job that succeeded.
  void leave();
  /// Ends a job that failed, here or elsewhere. Rank 0 collects everyone's `last_words()`.
  Ending wind_down(const std::optional<Failure>& own,
                   const std::function<std::string()>& last_words);

  /// Only rank 0 knows the names of others.
  [[nodiscard]] std::string name_of(int rank) const;
  /// The address by which the other ranks know this machine.
  [[nodiscard]] Endpoint own_address() const;

  Hooks hooks;

 private:
  struct Member {
    std::string name;
    std::deque<std::string> inbox;
    std::optional<std::string> last_words;
    bool failed = false;
  };

  [[nodiscard]] bool is_hub() const { return identity_.rank == 0; }
  [[nodiscard]] bool is_connected(int rank) const;
  void tell_all(Frame kind, std::string_view body = {});
  void throw_if_stopped() const;
  /// Ignores further errors, and gives up after the time.
  void linger(Seconds time, const std::function<bool()>& done);
  /// At rank 0: lingers until no other rank is awaited.
  void linger_for_members(const std::function<bool(int)>& is_awaited);

  void on_arrival(const Hello& hello);
  void on_member_frame(int rank, Frame kind, std::string_view body);
  void on_hub_frame(Frame kind, std::string_view body);
  void on_tick();
  void record(const Failure& failure);
  void start_grace();
  void stop_for(const std::string& cause, ExitCode code = ExitCode::fabric_at_fault);
  [[nodiscard]] Failure stall_failure() const;

  EventLoop& loop_;
  Identity identity_;
  std::string settings_;
  Seconds deadline_;
  std::optional<Reception> reception_;  ///< At rank 0.
  std::optional<ControlLink> hub_;      ///< At the others.
  std::vector<Member> members_;

  Timer tick_;
  std::uint64_t own_progress_ = 0;
  std::uint64_t progress_at_last_tick_ = 0;
  int quiet_ticks_ = 0;
  bool excused_ = false;

  Timer grace_;
  std::vector<Failure> failures_;
  bool stalled_ = false;
  bool stopped_ = false;
};

}  // namespace railyard::traffic
