// The file systems of Railyard's emulated hosts, its switches and its QEMU guest are made from
// Debian packages. These functions download packages with the machine's own apt sources, and unpack
// them into a folder. They need no root, install nothing, and run no install scripts.
#pragma once

#include <string>
#include <vector>

#include "controller/system/files.hpp"

namespace railyard {

/// Unpacks the packages and their dependencies into `tree`, without manuals, translations or Perl.
void unpack_with_dependencies(const std::vector<std::string>& packages, const fs::path& tree);

/// Unpacks the distribution's kernel into `tree`. It prefers Linux 6.12 to the default kernel where
/// that is offered separately.
void unpack_kernel_package(const fs::path& tree);

/// Returns a name for a cache entry: `name`, and a hash of `ingredients` (what the entry is built
/// from, such as package names) and of the distribution's release. A change in either therefore
/// leads to a new entry.
std::string recipe_key(const std::string& name, const std::vector<std::string>& ingredients);

}  // namespace railyard
