// Writes the files that Railyard makes for a user to keep and edit: a rendered lab, and the fabric
// files of a plan.
#pragma once

#include "controller/input/document/document.hpp"
#include "controller/model/fabric/clos.hpp"
#include "controller/model/fabric/lab_source.hpp"

namespace railyard {

/// Makes the folder if it is missing, and returns the paths that it wrote.
Names write_lab_files(const LabSource& source, const std::filesystem::path& folder);

struct PlannedFabric {
  const Value& path;  ///< The option that names the file.
  ClosSpec spec;
  std::string title;  ///< For the comment in the file's first line.
};

/// Checks every file before it writes any. It replaces only files that an earlier plan wrote.
void write_planned_fabrics(const std::vector<PlannedFabric>& fabrics);

}  // namespace railyard
