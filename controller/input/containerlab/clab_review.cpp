// The embedded launcher runs every node from one image, with no management network. This file
// decides, for each key and image, whether that is harmless, worth a remark, or not the same lab.
#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"
#include "controller/input/containerlab/clab_parts.hpp"

namespace railyard {
namespace {

enum class Verdict { fine, left_out, needs_containerlab };

struct KeyRule {
  Verdict verdict;
  std::string_view reason;
  std::string_view keys;
};

constexpr KeyRule key_rules[] = {
    {Verdict::fine, "", "kind group image binds exec env env-files sysctls network-mode"},
    // These change nothing that a node can see, or grant what the embedded launcher grants anyway.
    {Verdict::fine, "",
     "labels position type image-pull-policy restart-policy auto-remove runtime "
     "enforce-startup-config link-apply-mode cap-add privileged security-opts"},
    {Verdict::left_out, "there is no management network",
     "ports mgmt-ipv4 mgmt-ipv6 aliases dns certificate credentials username password"},
    {Verdict::left_out, "nodes are not containers",
     "cpu cpu-set memory shm-size tmpfs cgroupns-mode cgroup-parent healthcheck hostname user"},
    {Verdict::left_out, "all nodes start together", "startup-delay"},
    {Verdict::left_out, "it is for other kinds of node", "startup-config daemons license config"},
    {Verdict::needs_containerlab, "runs a program of the node's image", "cmd entrypoint"},
    {Verdict::needs_containerlab, "needs a container runtime", "volumes devices pid-mode"},
    {Verdict::needs_containerlab, "is a feature of containerlab",
     "stages extras components suppress-startup-config"},
};

/// Images that start nothing that touches the network.
constexpr std::string_view plain_images =
    "alpine busybox debian ubuntu fedora centos rockylinux almalinux network-multitool netshoot";
/// Images whose name holds one of these run a routing stack other than plain FRR.
constexpr std::string_view router_images = "sonic cumulus bird quagga gobgp openbgpd exabgp vyos";

constexpr std::string_view network_programs = "ip bridge tc sysctl vtysh sh bash";
constexpr std::string_view other_programs =
    "ss ping iperf3 tcpdump cat chmod chown cp echo ln ls mkdir mv rm sed sleep touch true";

bool is_among(std::string_view words, std::string_view word) {
  return contains(split(words, ' '), word);
}

std::string last_part(const std::string& path) { return path.substr(path.rfind('/') + 1); }

bool is_bound(const ClabNode& node, const std::string& path) {
  return std::ranges::any_of(
      node.binds, [&](const Bind& bind) { return (path + "/").starts_with(bind.target + "/"); });
}

class NodeReview {
 public:
  NodeReview(ClabNode& node, const NodeSettings& settings, const std::vector<ClabLink>& links,
             ClabContext& context)
      : node_(node), settings_(settings), context_(context) {
    for (const auto& link : links) {
      for (const auto* end : {&link.a, &link.b}) {
        if (end->port.node == node.name) {
          ports_.push_back(end->port.name);
          has_link_address_ = has_link_address_ || !end->addresses.empty();
        }
      }
    }
  }

  void run() {
    if (!is_linux_kind(node_.kind)) {
      needs("kind", fmt::format("kind {} is neither linux nor frr", in_quotes(node_.kind)));
      return;
    }
    review_keys();
    review_network_mode();
    if (node_.image != node_image) {
      review_programs();
      review_image();
    }
  }

 private:
  [[nodiscard]] const Place& place_of(std::string_view key) const {
    const Value* value = settings_.find(key);
    return value != nullptr ? value->key_place : settings_.place();
  }

  void needs(std::string_view key, const std::string& cause) {
    context_.needs_containerlab.add(place_of(key), cause, node_.name);
  }

  void leaves_out(std::string_view key, const std::string& cause) {
    context_.left_out.add(place_of(key), cause, node_.name);
  }

  void review_keys() {
    Names known;
    for (const auto& [verdict, reason, keys] : key_rules) {
      for (const auto& key : split(keys, ' ')) {
        known.push_back(key);
        const bool honoured = is_frr_kind(node_.kind) && is_among("startup-config daemons", key);
        if (honoured || settings_.find(key) == nullptr) {
          continue;
        }
        if (verdict == Verdict::left_out) {
          leaves_out(key, fmt::format("\"{}\" is left out: {}", key, reason));
        } else if (verdict == Verdict::needs_containerlab) {
          needs(key, fmt::format("\"{}\" {}", key, reason));
        }
      }
    }
    for (const auto& layer : settings_.layers()) {
      layer.allow(known);
    }
  }

  void review_network_mode() {
    const Value* value = settings_.find("network-mode");
    const std::string mode = value != nullptr ? lower(value->as_string()) : "bridge";
    if (mode == "bridge") {
      leave_out_management_commands();
    } else if (mode != "none") {
      needs("network-mode",
            fmt::format("network-mode {} shares another's network", in_quotes(value->text)));
    }
  }

  /// Labs often begin by removing the default route that the management network gave them.
  void leave_out_management_commands() {
    bool has_default_route = false;
    std::vector<Names> kept;
    for (const auto& words : node_.exec) {
      const bool is_ip = last_part(words.front()) == "ip";
      const bool on_default = is_ip && contains(words, "default");
      const bool deletes = contains(words, "del") || contains(words, "delete");
      if ((is_ip && contains(words, "eth0") && !contains(ports_, "eth0")) ||
          (on_default && deletes && !has_default_route)) {
        leaves_out("exec",
                   in_quotes(join(words, " ")) + " is left out: there is no management network");
      } else {
        has_default_route = has_default_route || on_default;
        kept.push_back(words);
      }
    }
    node_.exec = std::move(kept);
  }

  void review_programs() {
    for (const auto& words : node_.exec) {
      const std::string program = last_part(words.front());
      if (program == "vtysh" && !binds_frr_files(node_)) {
        needs("exec", "vtysh needs the FRR that the image starts, as no /etc/frr file is bound");
      } else if (!is_among(network_programs, program) && !is_among(other_programs, program) &&
                 !is_bound(node_, words.front())) {
        needs("exec", fmt::format("\"exec\" runs {}, a program of the node's image",
                                  in_quotes(words.front())));
      }
    }
  }

  [[nodiscard]] bool is_configured_by_file() const {
    return binds_frr_files(node_) || has_link_address_ ||
           std::ranges::any_of(node_.exec, [](const Names& words) {
             return !is_among(other_programs, last_part(words.front()));
           });
  }

  void review_image() {
    if (node_.image.empty()) {
      return;
    }
    const std::string image = "image " + in_quotes(node_.image);
    const std::string tagged = lower(last_part(node_.image));
    const std::string name = tagged.substr(0, tagged.find_first_of(":@"));
    const bool is_router = std::ranges::any_of(split(router_images, ' '), [&](const auto& word) {
      return name.find(word) != std::string::npos;
    });
    if (is_bound(node_, "/etc/network/interfaces")) {
      needs("binds", "/etc/network/interfaces is applied by the start script of " + image);
    } else if (is_router) {
      needs("image", image + " runs a routing stack of its own");
    } else if (!ports_.empty() && !is_among(plain_images, name) && !is_configured_by_file()) {
      needs("image", fmt::format("no command, address or FRR file sets up the node, which leaves "
                                 "that to the start script of {}{}",
                                 image, node_.env.empty() ? "" : " and its \"env\""));
    } else {
      leaves_out("image", image + " is replaced by Railyard's own, so its services do not run");
    }
  }

  ClabNode& node_;
  const NodeSettings& settings_;
  ClabContext& context_;
  Names ports_;
  bool has_link_address_ = false;
};

}  // namespace

void review_clab_node(ClabNode& node, const NodeSettings& settings,
                      const std::vector<ClabLink>& links, ClabContext& context) {
  NodeReview(node, settings, links, context).run();
}

}  // namespace railyard
