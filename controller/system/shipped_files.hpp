// Railyard comes with example scenarios (experiments to run) and fabrics (networks to run them on).
// A command such as `railyard run demo` must find them from any folder. These functions locate the
// shipped files, wherever Railyard is installed.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace railyard {

enum class Shipped { scenario, fabric };

/// Returns the folder share/railyard beside the program's bin folder. In a build folder,
/// share/railyard links to the source tree.
std::filesystem::path shipped_folder();
/// Returns the sorted names of the shipped files of one kind, such as "demo".
std::vector<std::string> shipped_names(Shipped kind);
/// Returns `argument` unchanged if such a file exists. Otherwise looks for a shipped file, which
/// "demo", "demo.toml" and "configs/scenarios/demo.toml" all find, and prints its path on standard
/// error. Throws InputError for a bare name, such as "demo", that is neither an existing file nor a
/// shipped one.
std::string file_or_shipped(const std::string& argument, Shipped kind);

}  // namespace railyard
