#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "controller/cli/commands.hpp"
#include "controller/cli/shipped_files.hpp"
#include "controller/input/files/lab_file.hpp"
#include "controller/report/text/json.hpp"
#include "controller/system/files.hpp"

namespace railyard {
namespace {

struct RenderArguments {
  std::string fabric;
  std::string output;
  bool json = false;
};

int render(const RenderArguments& options) {
  if (is_containerlab_file(options.fabric)) {
    throw InputError(fmt::format(
        "{}: this is a containerlab file already; give a fabric file (.toml)", options.fabric));
  }
  const LabSource source = load_lab(file_or_shipped(options.fabric, Shipped::fabric), {});
  const fs::path folder = options.output;
  std::error_code error;
  if (fs::create_directories(folder, error); error) {
    throw InputError(fmt::format("cannot write to {}: {}; give a writable folder with -o",
                                 options.output, error.message()));
  }
  std::vector<std::string> written;
  for (const auto& [name, file] : source.files) {
    write_file(written.emplace_back(folder / name), file.content, file.executable);
  }
  const std::string topology = folder / source.topology_file;
  print(options.json
            ? to_text({{"name", source.fabric.name}, {"topology", topology}, {"files", written}})
            : fmt::format("{}: {} nodes and {} cables, in {} files\n", topology,
                          source.fabric.nodes.size(), source.fabric.cables.size(), written.size()));
  return 0;
}

}  // namespace

void add_render_command(CommandLine& line) {
  auto [command, options] = line.add(
      "render", "Write a fabric's containerlab file, FRR configs, cabling plan and addresses",
      {"railyard render topologies/dual-plane.toml -o lab"}, render);
  command.option("fabric", options.fabric, "FILE", "The fabric, or a shipped one's name")
      .required();
  command.option("-o,--output", options.output, "DIR", "Where the files go").required();
  add_json_flag(command, options.json);
}

}  // namespace railyard
