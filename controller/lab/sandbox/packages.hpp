// Debian packages, downloaded and unpacked without root and without installing them.
#pragma once

#include <string>
#include <vector>

#include "controller/system/files.hpp"

namespace railyard {

/// Unpacks the packages and all that they depend on, less manuals, translations and Perl.
void unpack_with_dependencies(const std::vector<std::string>& packages, const fs::path& tree);

/// Unpacks the distribution's kernel, 6.12 or later where it has one.
void unpack_kernel_package(const fs::path& tree);

/// Names a cache entry, so that another recipe or another release of the distribution gets its own.
std::string recipe_key(const std::string& name, const std::vector<std::string>& ingredients);

}  // namespace railyard
