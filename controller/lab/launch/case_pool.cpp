#include "controller/lab/launch/case_pool.hpp"

#include <algorithm>

#include "controller/system/interrupt.hpp"

namespace railyard {

CasePool::CasePool(Runner runner, std::size_t jobs) : runner_(std::move(runner)), jobs_(jobs) {
  set_nonblocking(finished_.write.get());
}

CasePool::~CasePool() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  submitted_.notify_all();
  stop_.write.close();
}

CaseQueue::Ticket CasePool::submit(std::string title, CaseRequest request) {
  const std::scoped_lock lock(mutex_);
  entries_.push_back({std::move(title), std::move(request)});
  if (workers_.size() < jobs_) {
    workers_.emplace_back(&CasePool::work, this);
  }
  submitted_.notify_one();
  return entries_.size() - 1;
}

void CasePool::work() {
  interrupt_on_close(stop_.read.get());
  std::unique_lock lock(mutex_);
  for (;;) {
    submitted_.wait(lock, [this] { return stopping_ || next_ < entries_.size(); });
    if (stopping_) {
      return;
    }
    Entry& entry = entries_[next_++];
    Entry outcome = std::exchange(entry, {});
    lock.unlock();
    try {
      outcome.seen = runner_(outcome.title, outcome.request);
    } catch (...) {
      outcome.failure = std::current_exception();
    }
    lock.lock();
    entry = std::move(outcome);
    std::string byte = "!";
    write_some(finished_.write.get(), byte);
  }
}

std::size_t CasePool::first_ready(const std::vector<Ticket>& tickets) {
  for (;; read_some(finished_.read.get())) {
    std::unique_lock lock(mutex_);
    auto ready = std::ranges::find_if(
        tickets, [this](Ticket ticket) { return entries_.at(ticket).seen.has_value(); });
    if (ready == tickets.end()) {
      ready = std::ranges::find_if(
          tickets, [this](Ticket ticket) { return entries_[ticket].failure != nullptr; });
    }
    if (ready != tickets.end()) {
      return static_cast<std::size_t>(ready - tickets.begin());
    }
    lock.unlock();
    wait_readable(finished_.read.get(), std::nullopt);
  }
}

CaseObservation CasePool::take(Ticket ticket) {
  first_ready({ticket});
  const std::scoped_lock lock(mutex_);
  Entry entry = std::exchange(entries_[ticket], {});
  if (entry.failure) {
    std::rethrow_exception(entry.failure);
  }
  return std::move(*entry.seen);
}

}  // namespace railyard
