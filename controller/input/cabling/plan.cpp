#include <algorithm>

#include "common/text.hpp"
#include "controller/input/cabling/cabling_files.hpp"
#include "controller/input/cabling/plan_builder.hpp"
#include "controller/input/files/lab_file.hpp"

namespace railyard {
namespace {

void read_fabric_plan(const std::string& /*text*/, const std::string& file, PlanBuilder& plan) {
  const Fabric fabric = load_lab(file, {.on_paper = true}).fabric;
  plan.set_node_prefix("clab-" + fabric.name + "-");
  for (const Cable& cable : fabric.cables) {
    plan.add_cable(cable.a, cable.b, {file});
    plan.add_mac(mac_address(cable.a), cable.a);
    plan.add_mac(mac_address(cable.b), cable.b);
  }
}

struct Format {
  std::string name;
  Names extensions;
  Names line_starts;  ///< A line that begins so gives the format away.
  void (*read)(const std::string& text, const std::string& file, PlanBuilder& plan);
};

const Format& format_of(const std::filesystem::path& file, const std::string& text) {
  static const std::vector<Format> formats{
      {"DOT", {".dot", ".gv"}, {"graph ", "graph{", "digraph", "strict "}, read_dot_plan},
      {"containerlab", {".yml", ".yaml", ".gotmpl"}, {"topology:"}, read_clab_plan},
      {"a fabric file", {".toml"}, {"hosts =", "hosts="}, read_fabric_plan},
      {"NVIDIA Air JSON", {".json"}, {"{"}, read_air_plan},
      {"CSV", {".csv", ".tsv"}, {}, read_csv_plan}};
  for (const Format& format : formats) {
    if (contains(format.extensions, lower(file.extension().string()))) {
      return format;
    }
  }
  for (const std::string& line : split(lower(text), '\n')) {
    for (const Format& format : formats) {
      if (std::ranges::any_of(format.line_starts,
                              [&](const auto& start) { return trim(line).starts_with(start); })) {
        return format;
      }
    }
  }
  return formats.back();
}

}  // namespace

CablingPlan read_cabling_plan(const std::filesystem::path& file) {
  if (contains({".xlsx", ".xls", ".ods"}, lower(file.extension().string()))) {
    fail_at({file}, "this is a workbook; save its sheet of cables as CSV");
  }
  const std::string text = read_text(file, 64_MiB);
  const Format& format = format_of(file, text);
  PlanBuilder plan;
  format.read(text, file, plan);
  return std::move(plan).finish(format.name, file);
}

}  // namespace railyard
