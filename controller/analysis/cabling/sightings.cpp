#include "controller/analysis/cabling/sightings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"
#include "controller/model/cabling/plan_names.hpp"

namespace railyard {
namespace {

/// A neighbour, as far as it could be identified.
struct Peer {
  Port port;
  bool in_plan = false;  ///< The plan has the neighbour's node.
  bool node_named = true;
  bool port_named = true;  ///< If this is false, `port` holds an address or an index.

  auto operator<=>(const Peer&) const = default;
};

bool is_a_name(const Advertisement& said) {
  const bool index = said.port_id_type != "ifname" &&
                     said.port_id.find_first_not_of("0123456789") == std::string::npos;
  return !said.port_id.empty() && !index && said.port_id_type != "mac" && said.port_id_type != "ip";
}

/// lldpd may describe a port as "Interface 3 as eth1".
std::string described_name(const Advertisement& said) {
  const std::string& text = said.port_description;
  const auto as = text.rfind(" as ");
  return text.starts_with("Interface ") && as != std::string::npos ? text.substr(as + 4) : text;
}

class Matcher {
 public:
  Matcher(const CablingPlan& plan, const LldpDumps& dumps) : plan_(plan), names_(plan) {
    for (const auto& [node, dump] : dumps) {
      result_.lldp.nodes.push_back(node);
      own_names_[lower(dump.own_name)] = node;
      for (const Advertisement& said : dump.neighbours) {
        if (!said.system_name.empty() && !said.chassis_id.empty()) {
          chassis_names_[lower(said.chassis_id)].insert(said.system_name);
        }
      }
    }
    own_names_.erase("");
    for (const auto& [node, dump] : dumps) {
      for (const Advertisement& said : dump.neighbours) {
        const Port port = local_port(node, said.local_port, dump);
        peers_[port].insert(identify(said, names_.peer(port)));
      }
    }
  }

  Sightings match() && {
    for (const auto& [port, peers] : peers_) {
      if (!plan_.exempt.contains(port)) {
        for (const Peer& peer : cabled_peers(port, peers)) {
          result_.lldp.neighbours.push_back({port, completed(port, peer)});
        }
      }
    }
    return std::move(result_);
  }

 private:
  /// Returns the plan's name for one of the node's own ports. If the dump also uses that planned
  /// name, then `name` is another port and not an abbreviation of it, so it stays as it is.
  [[nodiscard]] Port local_port(const std::string& node, const std::string& name,
                                const LldpDump& dump) const {
    const auto planned = names_.port(node, name);
    return planned && (planned->name == name || std::ranges::count(dump.neighbours, planned->name,
                                                                   &Advertisement::local_port) == 0)
               ? *planned
               : Port{node, name};
  }

  [[nodiscard]] std::optional<std::string> find_node(const std::string& name) const {
    const auto own = own_names_.find(lower(name));
    auto node = names_.node(name);
    return node || own == own_names_.end() ? node : own->second;
  }

  /// A neighbour without a name may have given one on another port.
  [[nodiscard]] std::string system_name(const Advertisement& said, const Port* planned) const {
    const auto known = chassis_names_.find(lower(said.chassis_id));
    if (!said.system_name.empty() || known == chassis_names_.end()) {
      return said.system_name;
    }
    for (const std::string& name : known->second) {
      if (known->second.size() == 1 || (planned != nullptr && find_node(name) == planned->node)) {
        return name;
      }
    }
    return "";
  }

  [[nodiscard]] std::optional<Port> find_port(const std::string& node,
                                              const Advertisement& said) const {
    auto described = names_.port(node, described_name(said));
    if (described && plan_.described.contains(*described)) {
      return described;
    }
    // A description is free text and may be out of date, so an id in the plan's style is final.
    if (is_a_name(said)) {
      if (auto named = names_.port(node, said.port_id);
          named || names_.names_ports_like(node, said.port_id)) {
        return named;
      }
    }
    if (described) {
      return described;
    }
    if (const auto mac = plan_.macs.find(lower(said.port_id));
        mac != plan_.macs.end() && mac->second.node == node) {
      return mac->second;
    }
    return names_.names_ports_like(node, said.port_id) ? names_.port(node, said.port_id)
                                                       : std::nullopt;
  }

  [[nodiscard]] Peer identify(const Advertisement& said, const Port* planned) const {
    const std::string name = system_name(said, planned);
    auto node = find_node(name.empty() ? said.chassis_id : name);
    for (const std::string& id : {said.port_id, said.chassis_id}) {
      if (const auto mac = plan_.macs.find(lower(id));
          !node && name.empty() && mac != plan_.macs.end()) {
        node = mac->second.node;
      }
    }
    Peer peer{.port = {node.value_or(name.empty() ? said.chassis_id : name), said.port_id},
              .in_plan = node.has_value(),
              .node_named = node || !name.empty()};
    const bool may_be_planned = !peer.node_named && planned != nullptr;
    if (const auto port = find_port(may_be_planned ? planned->node : peer.port.node, said)) {
      peer.port.name = port->name;
    } else if (!is_a_name(said)) {
      const std::string text = described_name(said);
      peer.port_named = text.find(' ') == std::string::npos &&
                        text.find_first_of("0123456789") != std::string::npos &&
                        text.find(':') >= text.find('/');
      peer.port.name = peer.port_named ? text : said.port_id;
    }
    return peer;
  }

  static bool could_be(const Peer& peer, const Port& port) {
    return (!peer.node_named || peer.port.node == port.node) &&
           (!peer.port_named || peer.port.name == port.name);
  }

  /// Returns the neighbours that may be at the far end of the port's cable. It leaves out the
  /// management network, and any virtual machine or NIC firmware that speaks LLDP beside the real
  /// neighbour.
  std::vector<Peer> cabled_peers(const Port& port, const std::set<Peer>& peers) {
    const Port* planned = names_.peer(port);
    const auto weight = [&](const Peer& peer) {
      const bool exact = peer.in_plan && peer.port_named;
      if (is_management_port(port.name)) {
        return std::tuple(planned != nullptr && could_be(peer, *planned), exact, peer.in_plan);
      }
      return std::tuple(exact, peer.in_plan,
                        exact || (planned != nullptr && could_be(peer, *planned)));
    };
    const auto best = weight(*std::ranges::max_element(peers, {}, weight));
    std::vector<Peer> kept;
    std::vector<std::string> ignored;
    for (const Peer& peer : peers) {
      const bool management =
          planned == nullptr && is_management_port(port.name) &&
          (is_management_port(peer.port.name) || names_.peer(peer.port) == nullptr);
      if (!management && weight(peer) == best && !plan_.exempt.contains(peer.port)) {
        kept.push_back(peer);
      } else {
        ignored.push_back(to_string(peer.port));
      }
    }
    if (!ignored.empty()) {
      note(port, kept.empty() ? "is taken for a port outside the fabric" : "has several neighbours",
           "LLDP: it sees " + join(ignored, " and ") + ", which is left out",
           kept.empty()
               ? "to check its cable, add it to the plan"
               : "if no guest or NIC firmware runs LLDP there, look for an unmanaged switch");
    }
    return kept;
  }

  /// Fills in what a neighbour did not say, from its own dump or else from the plan.
  Port completed(const Port& port, const Peer& peer) {
    if (peer.node_named && peer.port_named) {
      return peer.port;
    }
    if (const auto seer = seen_by(port, peer)) {
      return *seer;
    }
    const Port* planned = names_.peer(port);
    if (planned == nullptr || !could_be(peer, *planned)) {
      return peer.port;
    }
    note(port, fmt::format("has a neighbour that may be {}, as planned", *planned),
         fmt::format("LLDP: it sees {}, which gives no {} name", peer.port,
                     peer.node_named ? "port" : "system"),
         "add that node's dump, or run `lldpcli configure lldp portidsubtype ifname` there");
    result_.notes.back().links = {{port, *planned}};
    return *planned;
  }

  std::optional<Port> seen_by(const Port& port, const Peer& peer) {
    if (seers_.empty()) {
      for (const auto& [seer, peers] : peers_) {
        for (const Peer& seen : peers) {
          seers_.emplace(seen.port, seer);
        }
      }
    }
    for (auto [entry, end] = seers_.equal_range(port); entry != end; ++entry) {
      if (could_be(peer, entry->second)) {
        return entry->second;
      }
    }
    return std::nullopt;
  }

  void note(const Port& port, const std::string& summary, const std::string& evidence,
            const std::string& remedy) {
    result_.notes.push_back({.kind = FindingKind::unchecked,
                             .nodes = {port.node},
                             .summary = to_string(port) + " " + summary,
                             .evidence = evidence,
                             .remedy = remedy});
  }

  const CablingPlan& plan_;
  PlanNames names_;
  std::map<std::string, std::string> own_names_;
  std::map<std::string, std::set<std::string>> chassis_names_;
  std::map<Port, std::set<Peer>> peers_;
  std::multimap<Port, Port> seers_;  ///< For each port, the ports that see it.
  Sightings result_;
};

}  // namespace

Sightings match_to_plan(const CablingPlan& plan, const LldpDumps& dumps) {
  return Matcher(plan, dumps).match();
}

}  // namespace railyard
