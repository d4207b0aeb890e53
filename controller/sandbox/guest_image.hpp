// What goes into a guest, and the initramfs that holds it.
#pragma once

#include <map>
#include <vector>

#include "controller/system/fd.hpp"
#include "controller/system/files.hpp"

namespace railyard {

/// On top of the node image, the kernel's modules and Railyard's own programs.
struct GuestContents {
  std::vector<fs::path> trees;
  std::vector<fs::path> programs;
  std::map<fs::path, fs::path> files;  ///< Path in the guest, without the first slash, to source.
};

/// All the guest's files are in its memory: with a disk, its clock would leap while it waited.
Fd build_initramfs(const GuestContents& contents);

}  // namespace railyard
