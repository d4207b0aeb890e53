// The parts that labs and guests are made of. Each is built on first use, and then cached.
#pragma once

#include <string>
#include <vector>

#include "controller/system/files.hpp"

namespace railyard {

/// The root file system of every node, and of the guest: FRR, iproute2, verbs and test tools.
fs::path node_tree();
/// The same as a tar file, whose name changes with its recipe.
fs::path node_archive();
/// `vmlinuz`, and `tree/` with the modules that labs need.
fs::path guest_kernel();
/// Docker Engine, for the guest.
fs::path docker_tree();
/// Any further packages, with their dependencies.
fs::path package_tree(const std::vector<std::string>& packages);
/// The user's own containerlab if it is on PATH, else one built by `go install`.
fs::path containerlab_program();
/// The same, but never builds it.
std::optional<fs::path> find_containerlab();

/// Makes `home` a value for XDG_CACHE_HOME that has this cache's node and kernel, and nothing else.
fs::path share_images_with(const fs::path& home);

}  // namespace railyard
