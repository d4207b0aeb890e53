// What goes into a guest, and the initramfs that holds it.
#pragma once

#include <map>
#include <vector>

#include "controller/lab/sandbox/qemu.hpp"
#include "controller/system/files.hpp"

namespace railyard {

/// On top of the node image, the kernel's modules and Railyard's own programs.
struct GuestContents {
  std::vector<fs::path> trees;
  std::vector<fs::path> programs;
  std::map<fs::path, fs::path> files;  ///< Path in the guest, without the first slash, to source.
  /// An encoded request, after which the guest stops to be saved. As it then hears nothing from the
  /// host, the host's load has no say in the state that is saved.
  std::string request;
};

/// All that a guest boots from.
struct GuestImage {
  Machine machine;
  /// All the guest's files are in its memory: with a disk, its clock would leap while it waited.
  Fd initramfs;
  bool has_request = false;
};

/// `machine` has the memory that is to be free: room for the files is added. Throws MachineError if
/// this machine has far less.
GuestImage build_guest_image(const GuestContents& contents, Machine machine);

/// Differs whenever the guest's files, kernel or machine do, or QEMU itself.
std::string fingerprint(const GuestImage& image);

}  // namespace railyard
