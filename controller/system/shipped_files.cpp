#include "controller/system/shipped_files.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "common/errors.hpp"
#include "common/text.hpp"
#include "controller/system/fd.hpp"
#include "controller/system/files.hpp"

namespace railyard {
namespace {

fs::path folder_of(Shipped kind) {
  return shipped_folder() / (kind == Shipped::scenario ? "configs/scenarios" : "topologies");
}

}  // namespace

fs::path shipped_folder() { return own_program().parent_path().parent_path() / "share/railyard"; }

std::vector<std::string> shipped_names(Shipped kind) {
  std::vector<std::string> names;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(folder_of(kind), absent)) {
    if (entry.path().extension() == ".toml") {
      names.push_back(entry.path().stem());
    }
  }
  std::ranges::sort(names);
  return names;
}

std::string file_or_shipped(const std::string& argument, Shipped kind) {
  // A broken link or a closed folder is the user's own file, and its reader says what is wrong.
  std::error_code ignored;
  if (fs::symlink_status(argument, ignored).type() != fs::file_type::not_found ||
      argument.empty() || argument.starts_with('.') || argument.starts_with('/')) {
    return argument;
  }
  const char* noun = kind == Shipped::scenario ? "scenario" : "fabric";
  const fs::path folder = folder_of(kind);
  for (const fs::path& file :
       {folder / (argument + ".toml"), folder / argument, shipped_folder() / argument}) {
    if (fs::is_regular_file(file, ignored)) {
      std::string found = fs::canonical(file);
      write_all(STDERR_FILENO, fmt::format("using the shipped {} {}\n", noun, found));
      return found;
    }
  }
  const std::vector<std::string> names = shipped_names(kind);
  if (argument.find_first_of("./") == std::string::npos && !names.empty()) {
    throw InputError("{}: there is no such file, and no shipped {} of that name: {}", argument,
                     noun, suggest(argument, names));
  }
  return argument;
}

}  // namespace railyard
