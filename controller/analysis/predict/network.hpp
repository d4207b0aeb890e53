// A fabric under faults as numbered links, with the routes that BGP and ECMP would give.
#pragma once

#include <unordered_map>

#include "controller/analysis/predict/sharing.hpp"
#include "controller/model/faults/wiring.hpp"
#include "controller/model/observation/observation.hpp"

namespace railyard::predict {

/// A link is one direction of a cable, or of a GPU's scale-up port.
class Network {
 public:
  Network(const Fabric& fabric, const std::vector<Fault>& faults);

  [[nodiscard]] const Fabric& fabric() const { return fabric_; }
  /// In bytes a second.
  [[nodiscard]] const std::vector<double>& capacities() const { return capacities_; }
  [[nodiscard]] double delay(LinkId link) const { return delays_[link]; }
  [[nodiscard]] bool is_cable(LinkId link) const { return link < 2 * cables_.size(); }
  [[nodiscard]] bool leaves_switch(LinkId link) const;
  /// Of a cable, as is `to`.
  [[nodiscard]] const Port& from(LinkId link) const;
  [[nodiscard]] const Port& to(LinkId link) const { return from(link ^ 1U); }
  /// Out of the GPU; the next link leads into it.
  [[nodiscard]] LinkId scale_up_link(int gpu) const { return 2 * (cables_.size() + gpu); }
  [[nodiscard]] int gpu_of(LinkId link) const {
    return static_cast<int>(link / 2 - cables_.size());
  }

  /// Adds the links between two of Fabric::host_ports to `path`. False if there is no route.
  bool route(std::size_t sender, std::size_t receiver, int source_port, std::vector<LinkId>& path);
  /// The same for a path that was traced in a lab.
  bool follow(const Path& traced, std::vector<LinkId>& path);

 private:
  static constexpr std::uint32_t none = UINT32_MAX;

  struct Switch {
    std::vector<LinkId> sessions;  ///< The links on which it has a neighbour.
    std::uint64_t hash_seed = 0;
    bool hashes_ports = true;
  };
  /// Every switch's best routes to one switch.
  struct Tree {
    struct Entry {
      std::uint32_t distance = none;
      std::uint32_t parent = none;  ///< Whose route it passes on.
      std::uint32_t first_hop = 0;  ///< Into `hops`. They are listed when they are first needed.
      std::uint32_t hop_count = 0;
    };
    std::vector<Entry> entries;  ///< By switch.
    std::vector<LinkId> hops;
  };
  struct PortHash {
    std::size_t operator()(const Port& port) const;
  };

  void plug_in(const Wiring& wiring);
  [[nodiscard]] bool works_where_it_is(const Cable& cable, const HostPort* host) const;
  [[nodiscard]] bool accepts(const Tree& tree, std::uint32_t listener, std::uint32_t speaker) const;
  Tree& tree_to(std::uint32_t root);
  std::span<const LinkId> next_hops(Tree& tree, std::uint32_t at) const;

  const Fabric& fabric_;
  std::vector<Cable> cables_;  ///< Link 2n runs from `a` to `b` of the n-th, and the next one back.
  std::vector<double> capacities_;
  std::vector<double> delays_;
  std::vector<std::uint32_t> heads_;  ///< By link of a cable: the switch that it leads to, or none.
  std::vector<LinkId> uplinks_;       ///< By host port; none where it is cut off.
  std::vector<Switch> switches_;
  std::vector<const Node*> nodes_;  ///< By switch, as is the next.
  std::vector<Tree> trees_;
  std::unordered_map<Port, LinkId, PortHash> links_by_port_;  ///< Filled by the first follow().
};

}  // namespace railyard::predict
