// A folder for each lab that runs, or that may have left something behind, so that it can be found.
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
/// The lab that `wanted` names, or the only one if it is empty. Throws InputError.
std::string choose_lab(const std::string& wanted);
/// The process that holds the lab's record; absent if it has died.
std::optional<pid_t> lab_owner(const std::string& name);
/// Throws InputError unless the name is safe for folders, devices and containers.
void check_lab_name(const std::string& name);

/// The sole right to a lab's name. Taking it removes whatever a dead owner left on the host.
class LabRecord {
 public:
  LabRecord(std::string name, bool on_host);
  /// Removes the record, unless something of the lab could not be removed.
  ~LabRecord();

  /// Keeps the folder, for the sake of its log.
  void keep() { keep_ = true; }

 private:
  void remove_leftovers();

  std::string name_;
  Fd lock_;
  bool keep_ = false;
};

}  // namespace railyard
