#include "controller/system/output_files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <set>
#include <vector>

#include "common/errors.hpp"
#include "common/text.hpp"
#include "controller/system/digest.hpp"
#include "controller/system/fd.hpp"
#include "controller/system/progress.hpp"

namespace railyard {
namespace {

/// Returns the type of the entry itself, and not of what it links to.
fs::file_type entry_type(const fs::path& path) {
  std::error_code ignored;
  return fs::symlink_status(path, ignored).type();
}

bool is_absent(const fs::path& path) {
  const fs::file_type type = entry_type(path);
  return type == fs::file_type::not_found || type == fs::file_type::none;
}

fs::path folder_around(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

/// The checksum is empty unless the path is a regular file that can be read.
std::string checksum_at(const fs::path& path) {
  const bool regular = entry_type(path) == fs::file_type::regular;
  const Fd file(regular ? open(path.c_str(), O_RDONLY | O_CLOEXEC) : -1);
  return file ? Digest().add_file(file).hex() : "";
}

/// Moves the file into the backup folder, under the first of NAME, NAME.1, NAME.2… that is free.
fs::path move_to_backup(const fs::path& path) {
  const fs::path folder = path.parent_path() / backup_folder_name;
  fs::path backup = folder / path.filename();
  for (int number = 1; !is_absent(backup); ++number) {
    backup = folder / fmt::format("{}.{}", path.filename().string(), number);
  }
  try {
    fs::create_directory(folder);
    if (fs::is_symlink(path)) {
      // From one folder down, a relative link needs one more step to reach the same file.
      fs::create_symlink(".." / fs::read_symlink(path), backup);
      fs::remove(path);
    } else {
      fs::rename(path, backup);
    }
  } catch (const fs::filesystem_error& error) {
    throw MachineError(
        "{}: not replaced, because it cannot be kept in {}: {}; make that a writable folder, or "
        "give another place for the output",
        path.string(), folder.string(), error.code().message());
  }
  return backup;
}

/// The record of one folder. No other process changes the folder's output while this exists.
class OutputRecord {
 public:
  explicit OutputRecord(const fs::path& folder)
      : folder_(folder), lock_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    // Some network file systems cannot lock a folder. A race there costs a needless backup.
    while (flock(lock_.get(), LOCK_EX) != 0 && errno == EINTR) {
    }
    if (entry_type(file()) != fs::file_type::regular) {
      return;
    }
    for (const std::string& line : split(try_read_file(file()).value_or(""), '\n')) {
      if (line.find(' ') == Digest::letters) {
        entries_.emplace(line.substr(Digest::letters + 1), line.substr(0, Digest::letters));
      }
    }
  }

  [[nodiscard]] bool has(const fs::path& path, const std::string& checksum) const {
    return entries_.contains({path.filename(), checksum});
  }

  /// Backs up whatever is at `path`, unless Railyard wrote it or it has the checksum `coming`.
  void protect(const fs::path& path, const std::string& coming = "") const {
    const std::string present = checksum_at(path);
    if (is_absent(path) || has(path, present) || (!coming.empty() && present == coming)) {
      return;
    }
    const bool edited = std::ranges::count(entries_, path.filename().string(), &Entry::first) > 0;
    show_warning(fmt::format("kept the old {} as {}, because {}", path.string(),
                             move_to_backup(path).string(),
                             edited ? "it has changed since Railyard wrote it"
                                    : "there is no record that Railyard wrote it"));
  }

  /// Records the checksum that the file is about to have. Its present one stays valid too, so the
  /// record is right whether or not this process lives to replace the file.
  void add(const fs::path& path, const std::string& checksum) {
    if (has(path, checksum)) {
      return;
    }
    const std::string present = checksum_at(path);
    std::erase_if(entries_, [&](const Entry& entry) {
      return entry.first == path.filename() ? entry.second != present
                                            : is_absent(folder_ / entry.first);
    });
    entries_.emplace(path.filename(), checksum);
    std::string text;
    for (const auto& [name, sum] : entries_) {
      text += fmt::format("{} {}\n", sum, name);
    }
    write_file(file(), text);
  }

 private:
  using Entry = std::pair<std::string, std::string>;  ///< A file's name and its checksum.

  [[nodiscard]] fs::path file() const { return folder_ / output_record_name; }

  fs::path folder_;
  Fd lock_;
  std::set<Entry> entries_;
};

/// Another run that shares the folder may have been first, so a missing file is no failure.
void check_cleared(const fs::path& path, std::error_code error) {
  if (error && error != std::errc::no_such_file_or_directory) {
    throw MachineError("cannot replace {}: {}; remove it, or give another place for the output",
                       path.string(), error.message());
  }
}

/// Calls `clear` for each entry of the folder but its record and backups. The folder is then
/// removed, unless it holds backups.
void clear_output_folder(const fs::path& folder,
                         const std::function<void(const fs::path&)>& clear) {
  std::error_code error;
  const std::vector<fs::path> entries(fs::directory_iterator(folder, error), {});
  check_cleared(folder, error);
  for (const fs::path& entry : entries) {
    if (entry.filename() != backup_folder_name && entry.filename() != output_record_name) {
      clear(entry);
    }
  }
  fs::remove(folder / output_record_name, error);
  fs::remove(folder, error);
}

}  // namespace

void write_output(const fs::path& path, std::string_view content, bool executable) {
  std::error_code ignored;
  if (entry_type(path) == fs::file_type::directory || fs::is_other(path, ignored)) {
    throw MachineError(
        "{}: not saved: a folder, pipe or device has this name; move it, or give another place for "
        "the output",
        path.string());
  }
  fs::create_directories(folder_around(path), ignored);
  const std::string checksum = Digest().add_file(make_memory_file(content)).hex();
  OutputRecord record(folder_around(path));
  record.protect(path, checksum);
  record.add(path, checksum);
  write_file(path, content, executable);
}

void remove_output(const fs::path& path) {
  if (entry_type(path) == fs::file_type::directory) {
    clear_output_folder(path, remove_output);
    return;
  }
  const OutputRecord record(folder_around(path));
  record.protect(path);
  std::error_code error;
  fs::remove(path, error);
  check_cleared(path, error);
}

void move_output(const fs::path& from, const fs::path& to) {
  if (entry_type(from) == fs::file_type::directory) {
    clear_output_folder(from,
                        [&](const fs::path& entry) { move_output(entry, to / entry.filename()); });
    return;
  }
  std::error_code error;
  fs::create_directories(folder_around(to), error);
  check_cleared(folder_around(to), error);
  OutputRecord source(folder_around(from));
  std::optional<OutputRecord> other;
  OutputRecord& target = fs::equivalent(folder_around(from), folder_around(to), error)
                             ? source
                             : other.emplace(folder_around(to));
  if (is_absent(from)) {
    return;
  }
  const std::string checksum = checksum_at(from);
  // A folder in the way makes the renaming fail.
  if (entry_type(to) != fs::file_type::directory) {
    target.protect(to);
  }
  if (source.has(from, checksum)) {
    target.add(to, checksum);
  }
  fs::rename(from, to, error);
  check_cleared(to, error);
}

OutputStream::OutputStream(const fs::path& path) {
  if (path == "-") {
    descriptor_ = Fd(dup(STDOUT_FILENO));
    return;
  }
  std::error_code error;
  const fs::path real = fs::is_symlink(path, error) ? fs::weakly_canonical(path, error) : path;
  try {
    // Opening comes first, so that a file which cannot be written is refused, and not moved away.
    descriptor_ = open_file(path, O_WRONLY | O_CREAT);
    if (!fs::is_regular_file(real, error)) {
      return;
    }
    // An empty file has nothing to lose, and may be one that the shell opened for /dev/stdout.
    if (!fs::is_empty(real, error)) {
      OutputRecord(folder_around(real)).protect(real);
      descriptor_ = open_file(real, O_WRONLY | O_CREAT | O_TRUNC);
    }
    file_ = real;
  } catch (const MachineError& failure) {
    throw InputError("{}; give a writable file with -o", failure.what());
  }
}

OutputStream::~OutputStream() {
  try {
    if (const std::string checksum = checksum_at(file_); !checksum.empty()) {
      OutputRecord(folder_around(file_)).add(file_, checksum);
    }
  } catch (const std::exception& error) {
    show_warning(error.what());
  }
}

}  // namespace railyard
