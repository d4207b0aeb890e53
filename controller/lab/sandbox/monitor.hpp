// QEMU's monitor (QMP), as far as snapshots need it.
#pragma once

#include <string>

#include "controller/system/fd.hpp"

namespace railyard {

/// Each call throws MachineError if QEMU refuses, has gone, or is silent for `patience`.
class Monitor {
 public:
  Monitor(Fd socket, Seconds patience) : socket_(std::move(socket)), patience_(patience) {}

  /// Waits for the guest to stop itself, and gives the state of its processor and devices. Memory
  /// is left out.
  std::string save_state();
  /// The guest stays stopped.
  void load_state(const std::string& state);
  /// Such as "paused". Asking makes QEMU attend to all its descriptors once.
  std::string status();
  void resume();

 private:
  /// `arguments` and the answer are JSON. `file` is passed along if it is not negative.
  std::string execute(const std::string& command, const std::string& arguments = "{}",
                      int file = -1);
  std::string read_some_in_time(int fd);
  /// Gives our end of a stream that `command` then migrates over.
  Fd migrate(const std::string& command);

  Fd socket_;
  Seconds patience_;
  std::string unread_;
};

}  // namespace railyard
