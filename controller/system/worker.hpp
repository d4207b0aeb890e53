// Some work must go on in the background until its owner no longer needs it. A Worker runs such
// work on a thread. It tells the thread to stop by closing a pipe, which the work can poll together
// with its other descriptors.
#pragma once

#include <functional>
#include <future>
#include <string>

#include "controller/system/fd.hpp"

namespace railyard {

class Worker {
 public:
  /// Starts the thread. `work` must return once the descriptor `stop` becomes readable.
  explicit Worker(std::function<void(int stop)> work)
      : done_(std::async(std::launch::async, std::move(work), stop_.read.get())) {}
  ~Worker() { stop_.write.close(); }

  /// Stops the work and waits for it. Returns the message of the exception that it threw, ending in
  /// a newline, or "" if it threw none.
  std::string stop() {
    stop_.write.close();
    try {
      done_.get();
      return "";
    } catch (const std::exception& error) {
      return error.what() + std::string("\n");
    }
  }

 private:
  Pipe stop_ = make_pipe();
  std::future<void> done_;
};

}  // namespace railyard
