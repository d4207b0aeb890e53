// A collective passes data along rings or trees of ranks (processes, one for each GPU). These
// functions lay them out, as NCCL does, so that they suit the hardware. A domain is a group of GPUs
// with a fast interconnect of their own, often one host. A rail is the set of GPUs that have the
// same position in every host, and traffic between hosts crosses the fewest switches within a rail.
// A channel is one of several rings or trees that run in parallel.
#pragma once

#include <optional>
#include <vector>

#include "trafficgen/schedule/schedule.hpp"

namespace railyard::traffic {

using Ranks = std::vector<int>;

/// Returns the ranks of each domain, sorted by rail. Domains are in the order of their lowest
/// ranks, and a rank without a domain forms one of its own.
std::vector<Ranks> group_by_domain(const std::vector<Seat>& seats);

/// Returns the ranks in the order of a ring that visits each domain once. The ring enters a domain
/// on the rail on which it left the previous one. For example, two hosts with ranks 0-3 and 4-7
/// give 0 2 3 1 5 6 7 4 for channel 0: the hop from 1 to 5 stays on rail 1, and the hop from 4 to 0
/// on rail 0. Each further channel shifts those rails by one.
Ranks ring_order(const std::vector<Ranks>& domains, int channel);

struct Edge {
  int child = 0;
  int parent = 0;
};

/// Returns tree 0 or 1 of a double binary tree. The tree joins one rank of each domain, and the
/// domain's other ranks form a chain below that rank. A domain with two children in one tree is a
/// leaf in the other. The edges from a rank's children come before the edge to its parent.
std::vector<Edge> tree_edges(const std::vector<Ranks>& domains, int channel, int tree);

/// Returns the rank in the sender's domain that is on the receiver's rail. If that rank relays the
/// data, the data stays on one rail while it crosses the network. NCCL calls this PXN. Returns
/// nothing if there is no such rank, or if the sender and the receiver already share a rail or a
/// domain.
std::optional<int> pxn_relay(const std::vector<Seat>& seats, const Ranks& senders_domain,
                             int sender, int receiver);

}  // namespace railyard::traffic
