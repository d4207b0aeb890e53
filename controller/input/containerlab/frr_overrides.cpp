#include "controller/input/containerlab/frr_overrides.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "common/lists.hpp"
#include "common/text.hpp"
#include "controller/input/containerlab/clab_parts.hpp"

namespace railyard {
namespace {

namespace fs = std::filesystem;

struct Replacement {
  fs::path file;
  std::string node;
  std::string name;  ///< The file's name inside /etc/frr.
};

/// Returns the folder's entries, without hidden files.
std::set<fs::path> entries_of(const fs::path& folder) {
  std::set<fs::path> entries;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    if (!entry.path().filename().string().starts_with('.')) {
      entries.insert(entry.path());
    }
  }
  if (error) {
    fail_at({folder}, "cannot read the folder of FRR configurations: {}; check the path",
            error.message());
  }
  return entries;
}

std::vector<Replacement> find_replacements(const fs::path& folder, const LabSource& lab) {
  std::vector<Replacement> found;
  for (const auto& entry : entries_of(folder)) {
    if (std::error_code error; fs::is_directory(entry, error)) {
      for (const auto& file : entries_of(entry)) {
        const Names names{"frr.conf", "daemons"};
        if (!contains(names, file.filename().string())) {
          fail_at({file}, "only frr.conf and daemons can be replaced; rename or remove this file");
        }
        found.push_back({file, entry.filename(), file.filename()});
      }
    } else if (!lab.fabric.generated || !lab.files.contains(entry.filename())) {
      // The other files that `railyard render` writes are skipped, so that the user can give an
      // edited copy of its whole folder.
      if (lower(entry.extension().string()) != ".conf") {
        fail_at({entry}, "this file matches no node; name it NODE.conf or NODE/frr.conf");
      }
      found.push_back({entry, entry.stem(), "frr.conf"});
    }
  }
  return found;
}

/// The key of the file that a node sees as /etc/frr/NAME.
std::optional<std::string> bound_key(const ClabNode& node, const std::string& name) {
  std::optional<std::string> key;
  for (const auto& [source, target] : node.binds) {
    if (target == "/etc/frr/" + name) {
      return source;
    }
    if (target == "/etc/frr") {
      key = fmt::format("{}/{}", source, name);
    }
  }
  return key;
}

std::string key_to_replace(const Replacement& replacement, const std::vector<ClabNode>& routers) {
  const Names names = transformed(routers, &ClabNode::name);
  const Value given{
      .type = Value::Type::string, .place = {replacement.file}, .text = replacement.node};
  const ClabNode& node = routers[given.as_choice(names, "FRR node")];
  const auto key = bound_key(node, replacement.name);
  if (!key) {
    given.fail("\"{}\" binds no /etc/frr/{} to replace; add that bind to the lab", node.name,
               replacement.name);
  }
  for (const auto& other : routers) {
    if (other.name != node.name && bound_key(other, replacement.name) == key) {
      given.fail("\"{}\" shares {} with \"{}\"; bind a file of its own to each", node.name, *key,
                 other.name);
    }
  }
  return *key;
}

}  // namespace

void replace_frr_configs(LabSource& lab, const fs::path& folder) {
  const auto replacements = find_replacements(folder, lab);
  if (replacements.empty()) {
    fail_at({folder}, "the folder holds no FRR configuration; add NODE.conf or NODE/frr.conf");
  }
  std::vector<ClabNode> routers;
  std::ranges::copy_if(lab.topology.nodes, std::back_inserter(routers), binds_frr_files);
  std::map<std::string, fs::path> replaced;
  for (const auto& replacement : replacements) {
    const auto [first, is_new] =
        replaced.emplace(key_to_replace(replacement, routers), replacement.file);
    if (!is_new) {
      fail_at({replacement.file}, "{} configures the same node; keep one", first->second.string());
    }
    const std::string text = read_text(replacement.file, 8_MiB);
    if (trim(text).empty()) {
      fail_at({replacement.file},
              "the file is empty; check what wrote it, or write \"!\" for a node without routing");
    }
    lab.files[first->first].content = text;
    if (replacement.name == "frr.conf") {
      lab.files[first->first].given_as = replacement.file.lexically_normal();
    }
  }
  lab.original_path.clear();
}

}  // namespace railyard
