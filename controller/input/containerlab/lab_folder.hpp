// A containerlab topology refers to other files, such as the configurations that it mounts into its
// nodes. The lab (the emulated network) may start in a virtual machine that cannot see those files.
// A LabFolder therefore copies them into memory while the topology is read.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "controller/input/document/input_file.hpp"
#include "controller/model/fabric/lab_source.hpp"

namespace railyard {

/// Each copied file ends up under a key, which is its path relative to a folder that holds all the
/// files. Adding a path such as "../frr.conf" makes the parent that common folder, which changes
/// every key. So keys are known only once every file has been added. Until then a file is known by
/// a handle, which `key` converts afterwards.
class LabFolder {
 public:
  /// Files are read from `folder` when they are asked for.
  explicit LabFolder(const std::filesystem::path& folder);
  /// Makes a folder that holds `files`, and exists only in memory.
  explicit LabFolder(const LabFiles& files);

  /// Copies a file, or a folder with all that it holds, and returns its handle. Returns nothing if
  /// it cannot be copied, because it is a device or a socket, or is unreadable or too large. Throws
  /// InputError if the path does not exist.
  std::optional<std::string> copy(const std::string& path, const Place& place);
  /// Copies a file and returns its text.
  std::string text(const std::string& path, const Place& place);
  /// Adds a file that is not on disk, and returns its handle.
  std::string add(const std::string& path, std::string content);
  [[nodiscard]] bool exists(const std::string& path) const;
  [[nodiscard]] std::filesystem::path on_disk(const std::string& path) const;

  [[nodiscard]] std::string key(const std::string& handle) const;
  /// Returns all the files, by key.
  [[nodiscard]] LabFiles files() const;

 private:
  std::string handle_of(const std::string& path);
  bool copy_tree(const std::filesystem::path& source, const std::string& handle);

  std::filesystem::path folder_;
  /// The deepest folder that holds every file named by a relative path.
  std::filesystem::path root_;
  LabFiles by_handle_;
  Bytes copied_;
};

}  // namespace railyard
