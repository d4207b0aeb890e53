// A thread that runs until it is told to stop.
#pragma once

#include <functional>
#include <future>
#include <string>

#include "controller/system/fd.hpp"

namespace railyard {

class Worker {
 public:
  /// `work` must return once its descriptor becomes readable.
  explicit Worker(std::function<void(int stop)> work)
      : done_(std::async(std::launch::async, std::move(work), stop_.read.get())) {}
  ~Worker() { stop_.write.close(); }

  /// Waits for the end, and gives what the work threw, if anything, as a line.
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
