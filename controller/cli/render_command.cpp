#include "controller/cli/commands.hpp"
#include "controller/input/files/fabric_output.hpp"
#include "controller/input/files/lab_file.hpp"
#include "controller/report/text/lab_report.hpp"
#include "controller/system/shipped_files.hpp"

namespace railyard {
namespace {

struct RenderArguments : Subcommand {
  Option fabric{this, "fabric", "FILE", "The fabric, or a shipped one's name", required};
  Option output{this, "-o,--output", "DIR", "Where the files go", required};
  JsonFlag json{this};
};

int render(const RenderArguments& options) {
  if (is_containerlab_file(options.fabric.text)) {
    fail_at({options.fabric.text},
            "this is a containerlab file already; give a fabric file (.toml)");
  }
  const LabSource source = load_lab(file_or_shipped(options.fabric.text, Shipped::fabric), {});
  const std::filesystem::path folder = options.output.text;
  const Names written = write_lab_files(source, folder);
  return finish(rendered_printout(source.fabric, folder / source.topology_file, written),
                options.json);
}

}  // namespace

void add_render_command(CommandLine& line) {
  line.add("render", "Write a fabric's containerlab file, FRR configs, cabling plan and addresses",
           {"railyard render topologies/dual-plane.toml -o lab"}, render);
}

}  // namespace railyard
