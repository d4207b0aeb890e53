// Writes file trees as the guest's initramfs, or as a tar file for Docker.
#pragma once

#include <memory>
#include <set>
#include <string>

#include "controller/system/files.hpp"

struct archive;

namespace railyard {

/// Everything belongs to root and has no date, so equal trees give equal archives. Of two entries
/// with one name, the first stays.
class ArchiveWriter {
 public:
  enum class Format { cpio, tar };

  ArchiveWriter(int fd, Format format);

  void add_tree(const fs::path& tree);
  /// Follows a symbolic link at `source`.
  void add_file(const fs::path& name, const fs::path& source);
  void add_script(const fs::path& name, const std::string& content);
  /// Puts the program in /usr/local/bin, and the shared libraries that it needs in their places.
  void add_program(const fs::path& program);
  void finish();

 private:
  void add(const fs::path& name, unsigned mode, const std::string& content);
  void check_result(long result);

  std::unique_ptr<archive, int (*)(archive*)> archive_;
  std::set<std::string> names_;
};

}  // namespace railyard
