// Saves and restores the state of a QEMU guest through QEMU's control socket, which speaks the JSON
// protocol QMP. It uses QEMU's migration, but only for the processor and the devices. The guest's
// memory needs no saving, because QEMU already keeps it in a file (see snapshot.hpp).
#pragma once

#include <string>

#include "controller/system/fd.hpp"

namespace railyard {

/// Every method throws MachineError if QEMU refuses, has exited, or is silent for `patience`.
class Monitor {
 public:
  Monitor(Fd socket, Seconds patience) : socket_(std::move(socket)), patience_(patience) {}

  /// Waits for the guest to stop itself, and returns the state of its processor and devices.
  std::string save_state();
  /// Loads what `save_state` returned. The guest stays stopped until `resume`.
  void load_state(const std::string& state);
  /// Returns the guest's run state, such as "paused". As a side effect, QEMU polls all its
  /// descriptors once.
  std::string status();
  void resume();

 private:
  void greet();
  /// Runs a command and returns its answer. `arguments` and the answer are JSON. The descriptor
  /// `file` is passed to QEMU unless it is negative.
  std::string execute(const std::string& command, const std::string& arguments = "{}",
                      int file = -1);
  std::string read_some_in_time(int fd);
  /// Starts the migration `command` over a new socket pair, and returns our end of it.
  Fd migrate(const std::string& command);

  Fd socket_;
  Seconds patience_;
  bool greeted_ = false;
  std::string unread_;
};

}  // namespace railyard
