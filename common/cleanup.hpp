// Some things must be undone however a function ends, by a return or by an exception.
#pragma once

#include <functional>

namespace railyard {

/// Calls `undo` when it is destroyed. That function must not throw.
class Cleanup {
 public:
  explicit Cleanup(std::function<void()> undo) : undo_(std::move(undo)) {}
  Cleanup(const Cleanup&) = delete;
  Cleanup& operator=(const Cleanup&) = delete;
  ~Cleanup() { undo_(); }

 private:
  std::function<void()> undo_;
};

}  // namespace railyard
