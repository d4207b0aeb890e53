#include "controller/lab/agent/ports/tc_port.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "common/lists.hpp"

namespace railyard {
namespace {

constexpr std::uint32_t netem_handle = 2U << 16U;
constexpr std::uint32_t tbf_handle = 3U << 16U;
constexpr int ethernet_header = 14;
constexpr std::uint64_t bottomless = 2'000'000'000;

/// Matches for BGP, BFD, OSPF, IPv6 neighbour discovery (ICMPv6 types 132 to 139), ARP and LLDP.
constexpr std::array<std::pair<const char*, const char*>, 12> control_traffic{{
    {"protocol ip prio 1", "ip protocol 6 0xff match ip dport 179 0xffff"},
    {"protocol ip prio 1", "ip protocol 6 0xff match ip sport 179 0xffff"},
    {"protocol ip prio 1", "ip protocol 17 0xff match ip dport 3784 0xffff"},
    {"protocol ip prio 1", "ip protocol 89 0xff"},
    {"protocol ipv6 prio 2", "ip6 protocol 6 0xff match ip6 dport 179 0xffff"},
    {"protocol ipv6 prio 2", "ip6 protocol 6 0xff match ip6 sport 179 0xffff"},
    {"protocol ipv6 prio 2", "ip6 protocol 17 0xff match ip6 dport 3784 0xffff"},
    {"protocol ipv6 prio 2", "u8 0xff 0xff at 24"},  // Any multicast, OSPFv3's hellos among it.
    {"protocol ipv6 prio 2", "ip6 protocol 58 0xff match u8 132 0xfc at 40"},
    {"protocol ipv6 prio 2", "ip6 protocol 58 0xff match u8 136 0xfc at 40"},
    {"protocol arp prio 3", "u32 0 0"},
    {"protocol 0x88cc prio 4", "u32 0 0"},
}};

std::string tbf_line(const char* verb, const TcPort& port, BitRate rate) {
  // The smallest burst that passes a frame: a larger one would let short messages beat the rate.
  return fmt::format("qdisc {} dev {} parent {} handle 3: tbf rate {:.0f}bit burst {} limit {}",
                     verb, port.name, port.has_netem ? "2:1" : "1:2",
                     std::max(rate.bits_per_second, 8.0), port.mtu + ethernet_header,
                     std::min(port.buffer.value_or(Bytes{bottomless}).count, bottomless));
}

const Qdisc* find_qdisc(const std::vector<Qdisc>& qdiscs, int interface_index,
                        std::uint32_t handle) {
  const auto found = std::find_if(qdiscs.begin(), qdiscs.end(), [&](const Qdisc& qdisc) {
    return qdisc.interface_index == interface_index && qdisc.handle == handle;
  });
  return found == qdiscs.end() ? nullptr : &*found;
}

bool close_to(double actual, double wanted) {
  return std::abs(actual - wanted) <= wanted * 1e-3 + 1e-9;
}

}  // namespace

Egress dilate(const Egress& egress, double dilation) {
  return {egress.rate / dilation, egress.delay * dilation, egress.jitter * dilation, egress.loss};
}

Lines build_tc_port(const TcPort& port, BitRate rate) {
  Lines lines{fmt::format(
      "qdisc add dev {} root handle 1: prio bands 2 priomap 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1",
      port.name)};
  for (const auto& [protocol, match] : control_traffic) {
    lines.push_back(fmt::format("filter add dev {} parent 1: {} u32 match {} flowid 1:1", port.name,
                                protocol, match));
  }
  append(lines, build_tc_queue(port, rate));
  return lines;
}

Lines build_tc_queue(const TcPort& port, BitRate rate) {
  Lines lines;
  if (port.has_netem) {
    lines.push_back(fmt::format("qdisc replace dev {} parent 1:2 handle 2: netem limit {}",
                                port.name, bottomless));
  }
  lines.push_back(tbf_line("add", port, rate));
  if (port.is_nic) {
    // fq_codel with its dropping put out of reach is plain round robin. Its own hash has a random
    // key, so the source port, which stands for the QP, picks the queue instead.
    lines.push_back(fmt::format(
        "qdisc add dev {} parent 3:1 handle 4: fq_codel limit 1000000 memory_limit {} flows 1024 "
        "quantum 1500 target 1000s interval 1000s noecn",
        port.name, bottomless));
    lines.push_back(fmt::format(
        "filter add dev {} parent 4: protocol all prio 1 handle 1 flow map key proto-src "
        "divisor 1024 baseclass 4:1",
        port.name));
  }
  return lines;
}

std::string change_tc_rate(const TcPort& port, BitRate rate) {
  return tbf_line("change", port, rate);
}

void change_tc_netem(Netlink& netlink, int interface_index, const Egress& egress,
                     std::uint64_t seed) {
  netlink.change_netem(interface_index, netem_handle, {egress.delay, egress.jitter, egress.loss},
                       seed);
}

LinkCounters tc_port_counters(const std::vector<Qdisc>& qdiscs, int interface_index) {
  const Qdisc* netem = find_qdisc(qdiscs, interface_index, netem_handle);
  const Qdisc* tbf = find_qdisc(qdiscs, interface_index, tbf_handle);
  if (tbf == nullptr) {
    return {};
  }
  // netem counts its child's drops too.
  const std::uint64_t drops = std::max(tbf->drops, netem == nullptr ? 0 : netem->drops);
  return {
      .bytes = tbf->bytes,
      .packets = tbf->packets,
      .drops = drops,
      .lost = drops - tbf->drops,
      .queued = tbf->backlog,
      .on_cable = netem == nullptr ? 0 : netem->waiting - std::min(netem->waiting, tbf->waiting),
      .crossed = tbf->packets + tbf->drops + tbf->waiting};
}

bool tc_port_matches(const std::vector<Qdisc>& qdiscs, int interface_index, const Egress& egress) {
  const Qdisc* netem = find_qdisc(qdiscs, interface_index, netem_handle);
  const Qdisc* tbf = find_qdisc(qdiscs, interface_index, tbf_handle);
  const Netem set = netem == nullptr ? Netem{} : netem->netem;
  return tbf != nullptr && close_to(tbf->rate.bits_per_second, egress.rate.bits_per_second) &&
         close_to(set.delay.count(), egress.delay.count()) &&
         close_to(set.jitter.count(), egress.jitter.count()) && close_to(set.loss, egress.loss);
}

}  // namespace railyard
