#include "trafficgen/schedule/layout.hpp"

#include <algorithm>
#include <bit>
#include <map>

namespace railyard::traffic {
namespace {

/// NCCL's in-order binary tree: 0 is the root, and odd positions are leaves.
unsigned tree_parent(unsigned position, unsigned count) {
  const unsigned lowest_bit = 1U << static_cast<unsigned>(std::countr_zero(position));
  const unsigned above = (position ^ lowest_bit) | (lowest_bit << 1U);
  return above < count ? above : position ^ lowest_bit;
}

}  // namespace

std::vector<Ranks> group_by_domain(const std::vector<Seat>& seats) {
  std::vector<Ranks> domains;
  std::map<int, std::size_t> index_of;
  for (int rank = 0; rank < std::ssize(seats); ++rank) {
    const int domain = seats[rank].domain;
    if (domain == Seat::no_domain || index_of.emplace(domain, domains.size()).second) {
      domains.push_back({rank});
    } else {
      domains[index_of[domain]].push_back(rank);
    }
  }
  for (Ranks& members : domains) {
    std::ranges::sort(members, {}, [&](int rank) { return std::pair{seats[rank].rail, rank}; });
  }
  return domains;
}

Ranks ring_order(const std::vector<Ranks>& domains, int channel) {
  const std::size_t count = domains.size();
  Ranks order;
  if (count == 1) {
    order = domains.front();
    std::ranges::sort(order);
    return order;
  }
  // A domain is entered and left by different ranks, so entries alternate between two rails. An odd
  // number of domains needs a third rail to close the ring.
  const auto entry_of = [&](std::size_t domain) {
    return channel + (count % 2 == 1 && domain == count - 1 ? 2 : domain % 2);
  };
  for (std::size_t domain = 0; domain < count; ++domain) {
    const Ranks& members = domains[domain];
    const std::size_t entry = entry_of(domain) % members.size();
    const std::size_t exit = entry_of((domain + 1) % count) % members.size();
    for (std::size_t step = 0; step < members.size(); ++step) {
      const std::size_t position = (entry + step) % members.size();
      if (step == 0 || position != exit) {
        order.push_back(members[position]);
      }
    }
    if (exit != entry) {
      order.push_back(members[exit]);
    }
  }
  return order;
}

std::vector<Edge> tree_edges(const std::vector<Ranks>& domains, int channel, int tree) {
  std::vector<Edge> edges;
  for (const Ranks& members : domains) {
    for (std::size_t depth = members.size() - 1; depth > 0; --depth) {
      edges.push_back({members[(channel + depth) % members.size()],
                       members[(channel + depth - 1) % members.size()]});
    }
  }
  // The second tree is the first one mirrored, or for an odd count shifted by one.
  const auto count = static_cast<unsigned>(domains.size());
  const auto head_at = [&](unsigned position) {
    const unsigned second = count % 2 == 0 ? count - 1 - position : (position + 1) % count;
    const Ranks& members = domains[tree == 0 ? position : second];
    return members[channel % members.size()];
  };
  for (unsigned level = 1; level < count; level *= 2) {
    for (unsigned position = level; position < count; position += 2 * level) {
      edges.push_back({head_at(position), head_at(tree_parent(position, count))});
    }
  }
  return edges;
}

std::optional<int> pxn_relay(const std::vector<Seat>& seats, const Ranks& senders_domain,
                             int sender, int receiver) {
  const int rail = seats[receiver].rail;
  if (seats[sender].rail == rail || share_domain(seats[sender], seats[receiver])) {
    return std::nullopt;
  }
  const auto rail_of = [&](int rank) { return seats[rank].rail; };
  const auto candidates = std::ranges::equal_range(senders_domain, rail, {}, rail_of);
  if (candidates.empty()) {
    return std::nullopt;
  }
  // A domain of several hosts has several ranks on a rail: take the one on the sender's own host.
  const auto own_rail = std::ranges::equal_range(senders_domain, seats[sender].rail, {}, rail_of);
  const auto host = std::ranges::find(own_rail, sender) - own_rail.begin();
  return candidates[host % std::ssize(candidates)];
}

}  // namespace railyard::traffic
