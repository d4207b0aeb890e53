// A lab (an emulated network) can outlive the command that started it, and one that is killed can
// leave containers and interfaces behind. So each such lab has a record: a folder under its name,
// and a lock that its owning process holds. Later commands use the record to find the lab, or to
// clean up after it.
#pragma once

#include <sys/types.h>

#include <vector>

#include "controller/system/fd.hpp"
#include "controller/system/files.hpp"

namespace railyard {

fs::path lab_folder(const std::string& name);
fs::path lab_socket(const std::string& name);
fs::path lab_log(const std::string& name);
std::vector<std::string> recorded_labs();
/// Returns `wanted`, or the name of the only lab if `wanted` is empty. Throws InputError if there
/// is no such lab, or if the choice is ambiguous.
std::string choose_lab(const std::string& wanted);
/// Returns the process that holds the lab's lock, or nothing if that process has died.
std::optional<pid_t> lab_owner(const std::string& name);
/// Throws InputError unless the name is safe for folders, devices and containers.
void check_lab_name(const std::string& name);

/// Holds the lock on a lab's name. The constructor removes whatever a dead owner left behind, and
/// throws InputError if the owner is alive.
class LabRecord {
 public:
  /// `on_host` says that the lab runs directly on this machine instead of in a virtual one, and so
  /// can leave things behind.
  LabRecord(std::string name, bool on_host);
  /// Removes the record, unless something of the lab could not be removed.
  ~LabRecord();

  /// Makes the destructor leave the folder in place, so that the lab's log can still be read.
  void keep() { keep_ = true; }

 private:
  void remove_leftovers();

  std::string name_;
  Fd lock_;
  bool keep_ = false;
};

}  // namespace railyard
