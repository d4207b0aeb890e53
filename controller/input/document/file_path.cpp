#include "controller/input/document/file_path.hpp"

#include <algorithm>

namespace railyard {

std::filesystem::path read_path(const Value& value, const std::filesystem::path& folder) {
  auto file = folder / value.as_string();
  std::error_code error;
  if (std::filesystem::is_regular_file(file, error)) {
    return file;
  }
  Names beside;
  for (const auto& entry : std::filesystem::directory_iterator(file.parent_path() / ".", error)) {
    if (contains({".toml", ".log", file.extension()}, entry.path().extension().string()) ||
        is_containerlab_file(entry)) {
      beside.push_back(entry.path().filename());
    }
  }
  std::ranges::sort(beside);
  const std::string nearest = nearest_name(file.filename().string(), beside);
  value.fail("there is no file {}; the path is relative to the {}{}", in_quotes(file.string()),
             value.type == Value::Type::word ? "current folder" : "scenario",
             nearest.empty() ? "" : ", and the nearest name is " + in_quotes(nearest));
}

bool is_containerlab_file(const std::filesystem::path& file) {
  return contains({".yml", ".yaml", ".gotmpl"}, lower(file.extension().string()));
}

}  // namespace railyard
