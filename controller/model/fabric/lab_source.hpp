// Everything needed to start a lab, as one value that can be sent into the sandbox.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "controller/model/fabric/fabric.hpp"

namespace railyard {

/// The image that Railyard builds from distribution packages, and that rendered labs name.
inline constexpr const char* node_image = "railyard-node:latest";

/// The container images that a fabric names in place of Railyard's own.
struct Images {
  std::optional<std::string> switches;
  std::optional<std::string> hosts;
};

struct LabFile {
  std::string content;
  bool executable = false;
};

/// Keyed by a relative path without "..".
using LabFiles = std::map<std::string, LabFile>;

/// The key of a file that the topology names by an absolute path is this folder plus that path.
/// All other keys keep their places relative to the topology file.
inline constexpr const char* absolute_paths_folder = "_absolute";

struct Bind {
  std::string source;  ///< A key of LabFiles, or a folder of such keys.
  std::string target;
};

/// A containerlab node, with defaults, kind and group folded in and variables substituted.
struct ClabNode {
  std::string name;
  std::string kind;
  std::string image;
  std::vector<Bind> binds;
  std::vector<std::vector<std::string>> exec;  ///< Split into words as containerlab does.
  std::map<std::string, std::string> env;
  std::map<std::string, std::string> sysctls;
};

struct ClabEndpoint {
  Port port;
  std::string mac;                     ///< Empty where the file gives none.
  std::vector<std::string> addresses;  ///< From the link's `ipv4` and `ipv6` keys.
};

struct ClabLink {
  ClabEndpoint a;
  ClabEndpoint b;
  int mtu = 9500;
};

struct ClabTopology {
  std::string name;
  std::vector<ClabNode> nodes;
  std::vector<ClabLink> links;
  /// What only containerlab can honour, each as "file:line: cause".
  std::vector<std::string> needs_containerlab;
  /// What the embedded launcher leaves out although the lab runs, each as "file:line: cause".
  std::vector<std::string> left_out;
};

struct LabSource {
  Fabric fabric;
  ClabTopology topology;
  LabFiles files;             ///< The containerlab file, and every file that it refers to.
  std::string topology_file;  ///< Its key in `files`.
  /// Where a user's own containerlab file lies; empty when `files` differ from what is on disk.
  std::string original_path;
  /// Environment variables that the containerlab file substitutes, with their values.
  std::map<std::string, std::string> variables;
};

}  // namespace railyard
