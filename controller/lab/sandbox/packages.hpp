// The file systems of Railyard's emulated hosts, its switches and its QEMU guest are made from
// Debian 13's packages, on any distribution. These functions download packages and unpack them.
// They need neither root nor a user namespace, install nothing, and run no install scripts.
//
// Each fills a folder with:
//   tree/         the packages' files, which anyone may read, and none of which is set-user-ID
//   packages.tsv  each package's name and version, and those of the sources it was built from
//   licences/     each package's copyright file, and the common licences that those refer to
#pragma once

#include <string>

#include "common/text.hpp"
#include "controller/lab/sandbox/kernel.hpp"
#include "controller/system/files.hpp"

namespace railyard {

inline constexpr const char* guest_suite = "trixie";
inline constexpr const char* guest_glibc = "2.41";  ///< The version of that suite's C library.
inline constexpr const char* backports_suite = "trixie-backports";

/// Unpacks the packages and their dependencies, without manuals, translations or Perl. It leaves
/// out the dependencies in `unwanted`, and those that only they bring.
void unpack_with_dependencies(const Names& packages, const fs::path& folder,
                              const Names& unwanted = {});

/// Unpacks the newest kernel of this kind. Throws MachineError if that from backports is too old.
void unpack_kernel_packages(Kernel kernel, const fs::path& folder);

/// Throws MachineError, with a remedy, unless a mirror offers both suites and a kernel that is new
/// enough. It downloads only small indexes.
void check_mirror();

/// Returns a name for a cache entry: `name`, and a hash of `ingredients` (what the entry is built
/// from, such as package names). A change in those therefore leads to a new entry.
std::string recipe_key(const std::string& name, const Names& ingredients);

}  // namespace railyard
