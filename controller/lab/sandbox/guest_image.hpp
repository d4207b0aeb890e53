// The sandbox is the QEMU guest in which the emulated network runs. It has no disk, because its
// clock skips ahead while it is idle, and would do so during every wait for the disk. All its files
// are therefore in an initramfs, which this file builds.
#pragma once

#include <map>
#include <vector>

#include "controller/lab/sandbox/qemu.hpp"
#include "controller/system/files.hpp"

namespace railyard {

/// What a guest gets besides the base file system, the kernel's modules and Railyard's programs.
struct GuestContents {
  std::vector<fs::path> trees;     ///< Folders whose content is added at the guest's root.
  std::vector<fs::path> programs;  ///< Programs to add, with their shared libraries.
  /// Maps a path in the guest, without its leading slash, to the file that is copied there.
  std::map<fs::path, fs::path> files;
  /// An encoded request that the guest serves after booting, before it stops for a snapshot. It may
  /// be empty. Such a guest needs no input from the host, so the host's load cannot affect the
  /// state that is saved.
  std::string request;
};

/// Everything that a guest boots from.
struct GuestImage {
  Machine machine;
  Fd initramfs;
  bool has_request = false;  ///< True if GuestContents::request was given.
};

/// Builds the image. `machine.memory` is what the guest should have free, and room for the files is
/// added to it. Throws MachineError if the host has far less memory than that.
GuestImage build_guest_image(const GuestContents& contents, Machine machine);

/// Returns a hash of the guest's files, its kernel, QEMU's arguments and QEMU itself. It is the key
/// under which the guest's snapshot is cached.
std::string fingerprint(const GuestImage& image);

}  // namespace railyard
