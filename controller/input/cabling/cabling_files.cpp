#include "controller/input/cabling/cabling_files.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "controller/input/document/input_file.hpp"
#include "controller/model/cabling/plan_names.hpp"

namespace railyard {
namespace {

namespace fs = std::filesystem;

/// Returns the dumps that one argument names, as pairs of a node's name (as the user wrote it) and
/// a file.
std::vector<std::pair<std::string, fs::path>> dump_files(const std::string& argument) {
  std::error_code error;
  if (fs::is_directory(argument, error)) {
    std::vector<std::pair<std::string, fs::path>> files;
    for (const auto& entry : fs::directory_iterator(argument, error)) {
      // macOS leaves a ._NODE.json beside each file that it archives or copies to a share.
      if (lower(entry.path().extension().string()) == ".json" &&
          !entry.path().filename().string().starts_with('.')) {
        files.emplace_back(entry.path().stem(), entry.path());
      }
    }
    if (files.empty()) {
      fail_at({argument}, "the folder has no NODE.json; save each node's `lldpctl -f json` there");
    }
    std::ranges::sort(files);
    return files;
  }
  if (fs::exists(argument, error)) {
    return {{fs::path(argument).stem(), argument}};
  }
  const auto equals = argument.find('=');
  if (equals == std::string::npos || equals == 0 || equals + 1 == argument.size()) {
    fail_at({"--lldp " + in_quotes(argument)}, "there is no such file; write NODE=FILE");
  }
  return {{argument.substr(0, equals), argument.substr(equals + 1)}};
}

}  // namespace

CablingRecords read_cabling(const fs::path& plan, const std::vector<std::string>& dumps) {
  CablingRecords records{.plan = read_cabling_plan(plan)};
  records.warnings = records.plan.warnings;
  const PlanNames names(records.plan);
  for (const std::string& argument : dumps) {
    for (const auto& [given, file] : dump_files(argument)) {
      const LldpDump dump = read_lldp_dump(file);
      const auto node = names.node(given);
      if (!node) {
        const Names nodes(records.plan.nodes.begin(), records.plan.nodes.end());
        fail_at({file}, "{} is not one node of the plan; write --lldp NODE=FILE; {}",
                in_quotes(given), suggest(given, nodes));
      }
      if (const auto [earlier, is_new] = records.dumps.emplace(*node, dump); !is_new) {
        fail_at({file}, "{} already has the dump {}; give each node one", *node,
                earlier->second.file);
      }
      if (const auto own = names.node(dump.own_name); own && own != node) {
        records.warnings.push_back(
            fmt::format("{}: the dump says that it is from {}, not {}", dump.file, *own, *node));
      }
      if (dump.neighbours.empty()) {
        records.warnings.push_back(
            fmt::format("{}: {} has no neighbour at all; check that lldpd listens on its ports",
                        dump.file, *node));
      }
    }
  }
  return records;
}

}  // namespace railyard
