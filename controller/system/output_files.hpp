// The user chooses where Railyard's output goes, so a file there may be the user's own work. Every
// command therefore writes, moves and removes its output with these functions, which lose nothing.
//
// Each folder has a record, `.railyard-written`, with a checksum of each file that Railyard wrote
// in it. A file that matches its checksum can be made again, and is simply replaced. Any other file
// is first moved to `.railyard-backup/` in the same folder, with a warning. That includes a
// symbolic link, whose target is left alone. A missing or damaged record only causes more backups.
//
// Processes that share a folder take turns. If a backup cannot be made, the functions throw
// MachineError, and the file stays as it is.
#pragma once

#include <string_view>

#include "controller/system/files.hpp"

namespace railyard {

inline constexpr std::string_view backup_folder_name = ".railyard-backup";
inline constexpr std::string_view output_record_name = ".railyard-written";

/// Works like write_file(). A file that already has this content needs no backup. Throws
/// MachineError if the path is a folder, a pipe or a device.
void write_output(const fs::path& path, std::string_view content, bool executable = false);
/// Removes a file, or all the files under a folder, if there is one. Backups stay, and so do the
/// folders that hold them.
void remove_output(const fs::path& path);
/// Moves a file, or all the files under a folder, and replaces any that are in the way. Backups
/// stay where they are.
void move_output(const fs::path& from, const fs::path& to);

/// A file that is written piece by piece, as a packet capture is. It may also be a pipe or a
/// device, and a symbolic link is followed. A regular file is recorded when the stream ends.
class OutputStream {
 public:
  /// Opens and empties the file. The path "-" stands for standard output. Throws InputError if the
  /// file cannot be written.
  explicit OutputStream(const fs::path& path);
  OutputStream(const OutputStream&) = delete;
  OutputStream& operator=(const OutputStream&) = delete;
  ~OutputStream();

  [[nodiscard]] int descriptor() const { return descriptor_.get(); }

 private:
  Fd descriptor_;
  fs::path file_;  ///< The regular file that is being written, or empty for anything else.
};

}  // namespace railyard
