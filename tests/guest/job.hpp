// These classes let a test run a job of real railyard-trafficgen processes on this machine. They
// start one process for each rank, as a launcher such as mpirun would, and watch its output and its
// exit code.
#pragma once

#include <nlohmann/json.hpp>
#include <sys/types.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "trafficgen/transport/posix.hpp"

namespace railyard::traffic {

inline constexpr auto needs_soft_roce = "needs Soft-RoCE: run with-soft-roce in `railyard sandbox`";
bool has_soft_roce();

std::string trafficgen_path();
/// Returns "127.0.0.1:PORT" for a port that was free a moment ago, at which the ranks can meet.
std::string free_rendezvous();

/// A command whose standard error is merged into its standard output. Destruction kills it.
class Child {
 public:
  /// Starts the command, which is split into arguments at its spaces.
  explicit Child(const std::string& command);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// Waits for the text to be printed. Throws if the process ends first, or is silent for a minute.
  void await_output(const std::string& text);
  /// Returns the exit code, or the negated number of the signal that killed the process. Throws if
  /// the process is silent for a minute.
  int await_exit();

  void write_line() const;
  void signal(int number) const;
  [[nodiscard]] const std::string& output() const { return output_; }

 private:
  /// Waits for more output. Returns false at the end of the output.
  bool read_more();

  pid_t process_ = 0;
  Fd input_;
  Fd reader_;
  std::string output_;
  std::optional<int> exit_code_;
};

class Job {
 public:
  using RankFlags = std::function<std::string(int rank)>;

  /// Starts the ranks, with rank 0 last. They are named n0, n1 and so on.
  Job(int ranks, const std::string& flags, const RankFlags& rank_flags);

  Child& rank(int number) { return *ranks_.at(ranks_.size() - 1 - number); }
  /// In a job started with --gate, waits until it pauses before the iteration, calls `action`, and
  /// lets the iteration start.
  void pass_gate(int iteration, const std::function<void()>& action = [] {});
  std::vector<int> exit_codes();
  nlohmann::json report();

 private:
  std::vector<std::unique_ptr<Child>> ranks_;
};

}  // namespace railyard::traffic
