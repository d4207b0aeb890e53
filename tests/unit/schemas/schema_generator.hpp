// The JSON Schemas in schemas/ are checked in, because editors and users' scripts need them as
// files. Their keys of fabrics, workloads and faults, and their figures, are declared in
// controller/model. This brings those parts of the schemas up to date with the declarations.
//
// Everything else in a schema is written by hand, and is kept. So is whatever a row cannot express
// about its key: a `pattern`, `examples`, and the whole form of a key that is `own_form()`.
#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace railyard {

/// The text that each generated schema in `folder` should have, by its path.
std::map<std::filesystem::path, std::string> generated_schemas(const std::filesystem::path& folder);

}  // namespace railyard
