// Writes the files that Railyard makes for a user to keep and edit. `railyard render` writes a
// containerlab topology with its configs, and `railyard plan fabric` writes fabric files.
#pragma once

#include "controller/input/document/document.hpp"
#include "controller/model/fabric/clos.hpp"
#include "controller/model/fabric/lab_source.hpp"

namespace railyard {

/// Writes the topology and the configs into the folder, which is made if it is missing. Returns
/// their paths.
Names write_lab_files(const LabSource& source, const std::filesystem::path& folder);

struct PlannedFabric {
  const Value& path;  ///< The option that names the file.
  ClosSpec spec;
  std::string title;  ///< The text of the comment in the file's first line.
};

/// Writes the fabric files, after checking all of them. It replaces only files that `railyard plan
/// fabric` wrote earlier, and throws InputError for any other file that exists.
void write_planned_fabrics(const std::vector<PlannedFabric>& fabrics);

}  // namespace railyard
