// What the parts of the containerlab reader share.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "controller/input/containerlab/lab_folder.hpp"
#include "controller/input/document/document.hpp"
#include "controller/model/fabric/lab_source.hpp"

namespace railyard {

/// Remarks on a topology. A cause that many nodes share is one line, at its first place.
class ClabRemarks {
 public:
  void add(const Place& place, const std::string& cause, const std::string& node = {});
  [[nodiscard]] std::vector<std::string> lines() const;

 private:
  struct Remark {
    Place place;
    std::string cause;
    Names nodes;
  };
  std::vector<Remark> remarks_;
};

struct ClabContext {
  std::string lab_name;
  LabFolder folder;
  ClabRemarks needs_containerlab;
  ClabRemarks left_out;
};

/// A node's own table, and those of its group, its kind and the defaults.
class NodeSettings {
 public:
  NodeSettings(const Value& node, const Table& topology);

  [[nodiscard]] const std::string& name() const { return node_->key; }
  [[nodiscard]] const Place& place() const { return node_->key_place; }
  [[nodiscard]] const std::string& kind() const { return kind_; }
  /// From the least specific to the most.
  [[nodiscard]] const std::vector<Table>& layers() const { return layers_; }

  /// The most specific value.
  [[nodiscard]] const Value* find(std::string_view key) const;
  /// Every layer's items, least specific first, without repeats.
  [[nodiscard]] std::vector<Value> list(std::string_view key) const;
  [[nodiscard]] std::map<std::string, std::string> map(std::string_view key) const;

 private:
  const Value* node_;
  std::string kind_;
  std::vector<Table> layers_;
};

/// Whether nodes of this kind are plain Linux containers, which the embedded launcher imitates.
bool is_linux_kind(const std::string& kind);
bool is_frr_kind(const std::string& kind);
bool binds_frr_files(const ClabNode& node);

/// Binds are left with handles of `context.folder` as their sources.
ClabNode read_clab_node(const NodeSettings& settings, ClabContext& context);

std::vector<ClabLink> read_clab_links(const Value& links, const std::vector<NodeSettings>& nodes,
                                      ClabContext& context);

/// Remarks on whatever the embedded launcher cannot do for this node, and takes out the commands
/// that only concern the management port.
void review_clab_node(ClabNode& node, const NodeSettings& settings,
                      const std::vector<ClabLink>& links, ClabContext& context);

}  // namespace railyard
