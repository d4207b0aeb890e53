#include "controller/input/files/fabric_output.hpp"

#include <fmt/core.h>

#include "controller/input/files/fabric_writer.hpp"
#include "controller/system/files.hpp"
#include "controller/system/output_files.hpp"
#include "controller/system/progress.hpp"

namespace railyard {

Names write_lab_files(const LabSource& source, const fs::path& folder) {
  std::error_code error;
  if (fs::create_directories(folder, error); error) {
    throw InputError("cannot write to {}: {}; give a writable folder with -o", folder.string(),
                     error.message());
  }
  Names written;
  for (const auto& [name, file] : source.files) {
    write_output(written.emplace_back(folder / name), file.content, file.executable);
  }
  return written;
}

void write_planned_fabrics(const std::vector<PlannedFabric>& fabrics) {
  constexpr std::string_view heading = "# Written by `railyard plan fabric`.";
  const auto whole_path = [](const Value& path) {
    return fs::absolute(path.text).lexically_normal();
  };
  for (const auto& [path, spec, title] : fabrics) {
    if (&path != &fabrics.front().path && whole_path(path) == whole_path(fabrics.front().path)) {
      path.fail("--output names the same file; give the twin its own");
    }
    if (const auto problem = beyond_fabric_files(spec)) {
      path.fail(*problem);
    }
    std::error_code error;
    if (fs::exists(path.text, error) &&
        !(fs::is_regular_file(path.text, error) &&
          try_read_file(path.text).value_or("").starts_with(heading))) {
      path.fail("{} exists, and is not a plan's; remove it, or name another file",
                in_quotes(path.text));
    }
  }
  for (const auto& [path, spec, title] : fabrics) {
    try {
      write_output(fs::absolute(path.text),
                   fmt::format("{} {}.\n{}", heading, title, fabric_toml(spec)));
    } catch (const std::exception& error) {
      path.fail(error.what());
    }
    show_progress("wrote " + path.text);
  }
}

}  // namespace railyard
