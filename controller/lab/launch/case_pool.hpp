// Runs cases side by side, each in a guest of its own that resumes from one snapshot.
#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>

#include "controller/lab/protocol/case_queue.hpp"

namespace railyard {

/// Cases begin in the order of their tickets. Destruction ends those that still run.
class CasePool final : public CaseQueue {
 public:
  /// The runner is called on several threads, whose waits throw Interrupted once the pool ends.
  CasePool(Runner runner, std::size_t jobs);
  ~CasePool() override;

  Ticket submit(std::string title, CaseRequest request) override;
  /// One that ran to its end goes before one that threw, so that it is not lost.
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
  Pipe finished_ = make_pipe();  ///< Unlike a condition, waiting for this can be interrupted.
  std::mutex mutex_;
  std::condition_variable submitted_;
  std::deque<Entry> entries_;
  std::size_t next_ = 0;
  bool stopping_ = false;
  std::vector<std::jthread> workers_;  ///< Last, so that they end before the other members do.
};

}  // namespace railyard
