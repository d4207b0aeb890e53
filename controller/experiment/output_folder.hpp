// Chooses and makes the folder into which a run or a sweep writes its results.
#pragma once

#include "controller/system/files.hpp"

namespace railyard {

/// The `given` folder, or railyard-results/`name` if none is given. Slashes and a leading dot in `name` are replaced, so that the default stays inside railyard-results.
fs::path output_folder(const std::string& given, std::string name);
/// Makes that folder, so that one which cannot be written is found out now and not after minutes of
/// running.
fs::path prepare_output(const std::string& given, const std::string& name);

}  // namespace railyard
