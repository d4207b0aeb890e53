// An experiment has many cases, each a run of its workloads under one set of faults. The cases can
// run in parallel if each gets its own virtual machine, resumed from one saved state (a snapshot).
// This is the thread pool that runs them.
#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>

#include "controller/lab/protocol/case_queue.hpp"

namespace railyard {

/// Cases start in the order in which they were submitted. The destructor interrupts any that are
/// still running.
class CasePool final : public CaseQueue {
 public:
  /// `runner` is called on up to `jobs` threads at once. When the pool is destroyed, any wait
  /// inside it throws Interrupted.
  CasePool(Runner runner, std::size_t jobs);
  ~CasePool() override;

  Ticket submit(std::string title, CaseRequest request) override;
  /// Waits until one of the cases has ended, and returns its index in `tickets`. It prefers a case
  /// that finished to one that threw, so that the caller can collect the finished results before an
  /// exception ends the run.
  std::size_t first_ready(const std::vector<Ticket>& tickets) override;
  CaseObservation take(Ticket ticket) override;

 private:
  struct Entry {
    std::string title;
    CaseRequest request;
    std::optional<CaseObservation> seen;
    std::exception_ptr failure;
  };

  void work();

  Runner runner_;
  std::size_t jobs_;
  Pipe stop_ = make_pipe();
  /// A worker writes a byte here after each case. A wait on a pipe can be interrupted by a signal,
  /// which a wait on a condition variable cannot.
  Pipe finished_ = make_pipe();
  std::mutex mutex_;
  std::condition_variable submitted_;
  std::deque<Entry> entries_;
  std::size_t next_ = 0;
  bool stopping_ = false;
  std::vector<std::jthread> workers_;  ///< Declared last, so that the threads are joined first.
};

}  // namespace railyard
