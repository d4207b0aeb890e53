// The scenarios and fabrics that come with Railyard, wherever it is installed.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace railyard {

enum class Shipped { scenario, fabric };

/// share/railyard beside the program's bin folder. In a build folder it links to the checkout.
std::filesystem::path shipped_folder();
/// Such as "demo", sorted.
std::vector<std::string> shipped_names(Shipped kind);
/// A path that exists stands for itself. Otherwise "demo", "demo.toml" and
/// "configs/scenarios/demo.toml" give the shipped file, which is named on standard error.
std::string file_or_shipped(const std::string& argument, Shipped kind);

}  // namespace railyard
