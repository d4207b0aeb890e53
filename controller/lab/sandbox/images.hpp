// Railyard builds the file system of its emulated hosts and switches (nodes), and the kernel files
// of the QEMU guest that they run in, from Debian's packages. These functions return the path of
// such a part. It comes from the package railyard-guest if that is installed, and otherwise from
// the user's cache, where it is built on first use.
#pragma once

#include <string>
#include <vector>

#include "controller/lab/sandbox/kernel.hpp"
#include "controller/system/files.hpp"

namespace railyard {

/// Returns the root file system of the nodes and the guest, with FRR, iproute2 and RDMA tools.
fs::path node_tree();
/// Returns `node_tree` as a tar file for Docker. The file's name includes a hash of what the tree
/// is built from, so it changes when that does.
fs::path node_archive();
/// Returns a folder that holds `vmlinuz`, and `tree/` with the kernel modules that are needed.
fs::path guest_kernel(Kernel kernel = Kernel::backports);
/// Returns true if a lab can start without a download.
bool guest_is_built();
/// Returns the folders that every lab in the sandbox needs, which railyard-guest holds.
std::vector<fs::path> guest_parts();
/// Returns a folder with Docker Engine unpacked in it, for the guest.
fs::path docker_tree();
/// Returns true if `docker_tree` needs no download.
bool docker_is_unpacked();
/// Returns a folder with these packages and their dependencies unpacked in it.
fs::path package_tree(const std::vector<std::string>& packages);
/// Returns the containerlab on PATH, or else one that is built with `go install`.
fs::path containerlab_program();
/// Returns the containerlab on PATH or in the cache, if there is one. It never builds it.
std::optional<fs::path> find_containerlab();

/// Makes a fresh cache under `home` that links to this cache's `node_tree` and `guest_kernel`, and
/// returns `home`. Tests and benchmarks set XDG_CACHE_HOME to it, to start without any saved guests
/// (snapshots), and yet not build those two again.
fs::path share_images_with(const fs::path& home);

}  // namespace railyard
