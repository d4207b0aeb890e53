#include "controller/analysis/cabling/audit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"
#include "controller/analysis/cabling/plan_names.hpp"
#include "controller/analysis/diagnose/cabling.hpp"
#include "controller/input/document/document.hpp"

namespace railyard {
namespace {

namespace fs = std::filesystem;

/// Pairs of a node, as the user wrote it, and its file.
std::vector<std::pair<std::string, fs::path>> files_of(const std::string& argument) {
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

LldpDumps read_dumps(const std::vector<std::string>& arguments, CablingAudit& audit) {
  const PlanNames names(audit.plan);
  LldpDumps dumps;
  for (const std::string& argument : arguments) {
    for (const auto& [given, file] : files_of(argument)) {
      const LldpDump dump = read_lldp_dump(file);
      const auto node = names.node(given);
      if (!node) {
        const Names nodes(audit.plan.nodes.begin(), audit.plan.nodes.end());
        fail_at({file}, fmt::format("{} is not one node of the plan; write --lldp NODE=FILE; {}",
                                    in_quotes(given), suggest(given, nodes)));
      }
      if (const auto [earlier, is_new] = dumps.emplace(*node, dump); !is_new) {
        fail_at({file}, fmt::format("{} already has the dump {}; give each node one", *node,
                                    earlier->second.file));
      }
      if (const auto own = names.node(dump.own_name); own && own != node) {
        audit.warnings.push_back(
            fmt::format("{}: the dump says that it is from {}, not {}", dump.file, *own, *node));
      }
      if (dump.neighbours.empty()) {
        audit.warnings.push_back(
            fmt::format("{}: {} has no neighbour at all; check that lldpd listens on its ports",
                        dump.file, *node));
      }
    }
  }
  return dumps;
}

std::set<Port> ports_of(const std::vector<Finding>& findings) {
  std::set<Port> ports;
  for (const Finding& finding : findings) {
    for (const auto& [a, b] : finding.links) {
      ports.insert({a, b});
    }
  }
  return ports;
}

void count_cables(const LldpDumps& dumps, CablingAudit& audit) {
  const std::set<Port> wrong = ports_of(audit.findings);
  const std::set<Port> unsure = ports_of(audit.notes);
  for (const Cable& cable : audit.plan.cables) {
    if (!wrong.contains(cable.a) && !wrong.contains(cable.b)) {
      const bool asked = dumps.contains(cable.a.node) || dumps.contains(cable.b.node);
      ++(asked && !unsure.contains(cable.a) ? audit.as_planned : audit.unchecked);
    }
  }
}

/// A node that goes by another name than the plan's looks like a miswire.
void warn_of_strangers(CablingAudit& audit) {
  std::set<std::string> strangers;
  for (const Neighbour& neighbour : audit.lldp.neighbours) {
    if (!audit.plan.nodes.contains(neighbour.seen.node)) {
      strangers.insert(in_quotes(neighbour.seen.node));
    }
  }
  if (!strangers.empty()) {
    audit.warnings.push_back("LLDP names nodes that the plan does not have: " +
                             join({strangers.begin(), strangers.end()}, ", "));
  }
}

}  // namespace

CablingAudit audit_cabling(const fs::path& plan, const std::vector<std::string>& dumps) {
  CablingAudit audit{.plan = read_cabling_plan(plan)};
  audit.warnings = audit.plan.warnings;
  const LldpDumps read = read_dumps(dumps, audit);
  Sightings sightings = match_to_plan(audit.plan, read);
  audit.lldp = std::move(sightings.lldp);
  audit.notes = std::move(sightings.notes);
  audit.findings = check_cabling(audit.plan.cables, audit.lldp);
  count_cables(read, audit);
  warn_of_strangers(audit);
  return audit;
}

}  // namespace railyard
