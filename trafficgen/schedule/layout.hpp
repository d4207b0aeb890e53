// The shapes that data moves along: domains, rail-aligned rings and double binary trees.
#pragma once

#include <optional>
#include <vector>

#include "trafficgen/schedule/schedule.hpp"

namespace railyard::traffic {

using Ranks = std::vector<int>;

/// Domains in the order of their first ranks, and their members in the order of their rails.
/// A rank without a domain makes one of its own.
std::vector<Ranks> group_by_domain(const std::vector<Seat>& seats);

/// A ring that visits each domain once, and enters it on the rail on which it left the last.
/// Successive channels use successive rails.
Ranks ring_order(const std::vector<Ranks>& domains, int channel);

/// Child and parent, with every child's own children ahead of it.
struct Edge {
  int child = 0;
  int parent = 0;
};

/// Tree 0 or 1 of a double binary tree over one rank of each domain, with the domain's other ranks
/// in a chain below it. A domain with two children in one tree is a leaf in the other.
std::vector<Edge> tree_edges(const std::vector<Ranks>& domains, int channel, int tree);

/// PXN: the rank of the sender's domain that is on the receiver's rail, if the sender is not.
std::optional<int> pxn_relay(const std::vector<Seat>& seats, const Ranks& senders_domain,
                             int sender, int receiver);

}  // namespace railyard::traffic
