// Tests that need real files write them into a temporary folder of their own, so that they can run
// side by side and leave nothing behind.
#pragma once

#include <filesystem>
#include <string_view>

namespace railyard {

/// A scratch folder that is removed, with all that it holds, on destruction.
class TempDir {
 public:
  TempDir();
  ~TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Writes a file in the folder, with any parent folders that it needs, and returns its full path.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view text) const;

 private:
  std::filesystem::path path_;
};

}  // namespace railyard
