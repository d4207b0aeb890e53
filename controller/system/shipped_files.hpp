// `railyard run demo` must work from any folder. These functions find the scenarios and fabrics
// that come with Railyard, wherever it is installed.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace railyard {

enum class Shipped { scenario, fabric };

/// The folder share/railyard beside the program's bin folder. In a build folder it links to the
/// checkout.
std::filesystem::path shipped_folder();
/// The sorted names of the shipped files, such as "demo".
std::vector<std::string> shipped_names(Shipped kind);
/// Returns a path that exists as it is. Otherwise "demo", "demo.toml" and
/// "configs/scenarios/demo.toml" give the shipped file, which is named on standard error.
std::string file_or_shipped(const std::string& argument, Shipped kind);

}  // namespace railyard
