// Finds faults in the hosts' own network settings: GIDs, routes, firewalls and ARP.
#include <fmt/core.h>

#include <algorithm>

#include "common/lists.hpp"
#include "common/text.hpp"
#include "controller/analysis/diagnose/context.hpp"

namespace railyard {
namespace {

constexpr const char* let_gid_be_found =
    "leave gid_index (NCCL_IB_GID_INDEX) unset, so that the RoCEv2 GID of each port's address is "
    "found";

Finding& blame_host(DiagnosisContext& context, FindingKind kind, const Port& port) {
  return context.findings.emplace_back(
      Finding{.kind = kind, .links = {context.link(port)}, .nodes = {port.node}});
}

bool has_moved(const GidTable& table) {
  const auto index = index_of_address(table);
  return index && table.first_index && index != table.first_index;
}

/// Returns why the GID at this index is not the one that the port's RoCE needs.
std::string fault_of_gid(const GidTable& table, int index) {
  const auto chosen = std::ranges::find(table.gids, index, &Gid::index);
  if (has_moved(table) && table.first_index == index) {
    return fmt::format("but the address of {} has moved to index {}", table.port,
                       *index_of_address(table));
  }
  return chosen != table.gids.end() && chosen->address.starts_with("fe80")
             ? "which is link-local and cannot be routed"
             : "which is not the port's address";
}

void examine_chosen_gid(DiagnosisContext& context, const JobEvidence& job, int index) {
  Finding finding{.kind = FindingKind::gid, .remedy = let_gid_be_found, .affects = {job.name}};
  for (int rank = 0; rank < std::ssize(job.rank_ports); ++rank) {
    for (const GidTable& table : context.survey.gids) {
      const auto chosen = std::ranges::find(table.gids, index, &Gid::index);
      const bool exists = chosen != table.gids.end();
      if (std::ranges::count(job.rank_ports[rank], table.port) > 0 &&
          !(exists && chosen->roce_v2 && chosen->address == table.address)) {
        finding.ranks.push_back(rank);
        add_once(finding.nodes, table.port.node);
        finding.summary =
            fmt::format("{} chose GID index {}, {}", job.name, index, fault_of_gid(table, index));
        finding.evidence = fmt::format("on {} it is {}, and the port's address is {}", table.port,
                                       exists ? chosen->address : "empty", table.address);
        break;
      }
    }
  }
  if (!finding.ranks.empty()) {
    context.findings.push_back(std::move(finding));
  }
}

void examine_gids(DiagnosisContext& context) {
  for (const StageEvidence& stage : context.evidence.stages) {
    for (const JobEvidence& job : stage.jobs) {
      if (job.gid_index && !job.sockets) {
        examine_chosen_gid(context, job, *job.gid_index);
      }
    }
  }
  for (const GidTable& table : context.survey.gids) {
    const bool is_known = std::ranges::any_of(context.findings, [&](const Finding& finding) {
      return finding.kind == FindingKind::gid && !finding.affects.empty() &&
             names(finding, table.port.node);
    });
    if (!index_of_address(table)) {
      Finding& finding = blame_host(context, FindingKind::gid, table.port);
      finding.summary = to_string(table.port) + " has no RoCEv2 GID for its address";
      finding.evidence = fmt::format("none of its {} GIDs is {}", table.gids.size(), table.address);
      finding.remedy = "put the address back on the RDMA device's interface";
    } else if (has_moved(table) && !is_known) {
      // It names no cable, because it harms only a job that chooses the old index.
      context.findings.push_back(
          {.kind = FindingKind::gid,
           .nodes = {table.port.node},
           .summary = fmt::format("the GID of {} has moved from index {} to index {}", table.port,
                                  *table.first_index, *index_of_address(table)),
           .evidence = fmt::format("{} had index {} when the lab started, so a job that chooses "
                                   "that index now fails",
                                   table.address, *table.first_index),
           .remedy = let_gid_be_found});
    }
  }
}

/// A host that learns its routes also loses them when the fabric does. So it is to blame only if
/// its switch has the route and no finding says why the host lacks it, or if nothing else is wrong.
bool lacks_route_by_own_fault(const DiagnosisContext& context, const Port& port,
                              const Port& destination) {
  const bool switch_has_it = std::ranges::any_of(context.survey.routes, [&](const Forwarding& row) {
    return row.node == context.peer(port).node && row.destination == destination;
  });
  const bool fabric_is_sound = context.broken_ports.empty() && !context.found(FindingKind::config);
  const bool is_explained = std::ranges::any_of(context.findings, [&](const Finding& finding) {
    return finding.kind == FindingKind::flap ||
           (finding.kind == FindingKind::config && names(finding, port.node));
  });
  return fabric_is_sound || (switch_has_it && !is_explained);
}

/// Returns true if it adds a finding.
bool examine_routes_of(DiagnosisContext& context, const HostState& host) {
  std::vector<Port> missing = host.unroutable;
  std::erase_if(missing, [&](const Port& destination) {
    return !lacks_route_by_own_fault(context, host.port, destination);
  });
  if (missing.empty()) {
    return false;
  }
  const auto table = std::ranges::find(context.survey.gids, missing.front(), &GidTable::port);
  const std::string address =
      table == context.survey.gids.end() ? to_string(missing.front()) : table->address;
  Finding& finding = blame_host(context, FindingKind::route, host.port);
  finding.direction = Direction::tx;
  finding.summary = fmt::format(
      "{} has no route by {} to {}", host.port.node, host.port.name,
      missing.size() == 1 ? to_string(missing.front()) : counted(missing.size(), "host port"));
  finding.evidence = fmt::format(
      "its cable is up, and its own kernel has no route to {}, or a rule forbids it", address);
  finding.remedy =
      fmt::format("restore the route; see `ip route` and `ip rule` on {}", host.port.node);
  return true;
}

void examine_firewall(DiagnosisContext& context, const HostState& host) {
  const bool drops_arrivals = host.delivered < host.arrived;
  if (!drops_arrivals && !host.refuses_to_send) {
    return;
  }
  Finding& finding = blame_host(context, FindingKind::firewall, host.port);
  const Direction one_way = drops_arrivals ? Direction::rx : Direction::tx;
  finding.direction = drops_arrivals && host.refuses_to_send ? Direction::both : one_way;
  finding.summary =
      fmt::format("{} drops RoCE {} {}", host.port.node,
                  drops_arrivals ? "that comes in by" : "that is to leave by", host.port.name);
  finding.evidence =
      drops_arrivals ? fmt::format(
                           "{} probes to UDP port 4791 reached the port, and {} got through the "
                           "host's IP stack",
                           host.arrived, host.delivered)
                     : "its kernel refused to send a probe to UDP port 4791";
  finding.remedy = fmt::format("allow UDP port 4791; see `nft list ruleset` and rp_filter on {}",
                               host.port.node);
}

void examine_arp(DiagnosisContext& context) {
  Names hosts;
  for (const HostState& host : context.survey.hosts) {
    if (host.arp_flux) {
      add_once(hosts, host.port.node);
    }
  }
  if (!hosts.empty()) {
    context.findings.push_back(
        {.kind = FindingKind::arp_flux,
         .nodes = hosts,
         .summary = fmt::format("ARP flux on {} lets RoCE reach the wrong NIC", join(hosts, ", ")),
         .evidence = "two ports share a subnet, and with arp_ignore = 0 each answers for both "
                     "addresses; a NIC drops RoCE for another NIC's address",
         .remedy = "set the sysctls net.ipv4.conf.all.arp_ignore = 1 and "
                   "net.ipv4.conf.all.arp_announce = 2 there"});
  }
}

}  // namespace

void examine_hosts(DiagnosisContext& context) {
  examine_gids(context);
  for (const HostState& host : context.survey.hosts) {
    const auto table = std::ranges::find(context.survey.gids, host.port, &GidTable::port);
    const bool has_address = table == context.survey.gids.end() || index_of_address(*table);
    // A host that has no route back drops what arrives, if it checks the reverse path.
    if (has_address && !context.broken_ports.contains(host.port) &&
        !examine_routes_of(context, host) && (host.unroutable.empty() || host.delivered == 0)) {
      examine_firewall(context, host);
    }
  }
  examine_arp(context);
}

}  // namespace railyard
