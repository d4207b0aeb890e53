// Gathers the files that a containerlab topology refers to, so that the lab can start elsewhere.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "controller/input/document/input_file.hpp"
#include "controller/model/fabric/lab_source.hpp"

namespace railyard {

/// A path that the topology gives is first turned into a handle. Keys are known only after the
/// last of them, because a path with ".." moves the folder that all keys are relative to.
class LabFolder {
 public:
  /// Files are read from `folder` when they are asked for.
  explicit LabFolder(const std::filesystem::path& folder);
  /// A folder that exists only in memory.
  explicit LabFolder(const LabFiles& files);

  /// Copies a file, or a folder with all that it holds, and gives its handle. Gives nothing for
  /// what cannot be copied: a device, a socket, or too much. Throws if the path does not exist.
  std::optional<std::string> copy(const std::string& path, const Place& place);
  /// Copies a file and gives its text.
  std::string text(const std::string& path, const Place& place);
  /// Adds a file that is not on disk, and gives its handle.
  std::string add(const std::string& path, std::string content);
  [[nodiscard]] bool exists(const std::string& path) const;
  [[nodiscard]] std::filesystem::path on_disk(const std::string& path) const;

  [[nodiscard]] std::string key(const std::string& handle) const;
  [[nodiscard]] LabFiles files() const;

 private:
  std::string handle_of(const std::string& path);
  bool copy_tree(const std::filesystem::path& source, const std::string& handle);

  std::filesystem::path folder_;
  std::filesystem::path root_;  ///< The nearest folder above every relative path.
  LabFiles by_handle_;
  Bytes copied_;
};

}  // namespace railyard
