#include "controller/fabric/clos.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <array>
#include <map>

#include "controller/fabric/dilation.hpp"

namespace railyard {
namespace {

// A plane's prefix has 65,536 slots: host links come first, then the loopbacks. A slot is one IPv4
// address, or one IPv6 /64.
constexpr int first_leaf_slot = 0x8000;
constexpr int first_spine_slot = 0xe000;

// RFC 6996 reserves four-byte numbers from here for private use.
constexpr std::uint32_t first_private_asn = 4'200'000'000;
constexpr int asns_per_plane = 100'000;

std::string ipv4_address(int plane, int slot) {
  return fmt::format("10.{}.{}.{}", plane + 1, slot / 256, slot % 256);
}

std::string ipv6_address(int plane, int slot, int interface) {
  const std::string full = fmt::format("fd00:7a:{:x}:{:x}::{:x}", plane + 1, slot, interface);
  in6_addr address{};
  std::array<char, INET6_ADDRSTRLEN> canonical{};
  inet_pton(AF_INET6, full.c_str(), &address);
  return inet_ntop(AF_INET6, &address, canonical.data(), canonical.size());
}

std::string host_name(int host) { return fmt::format("h{}", host + 1); }

std::string switch_name(Role role, int plane, int index) {
  return fmt::format("{}-{}{}", to_string(role), plane_name(plane), index + 1);
}

class ClosBuilder {
 public:
  explicit ClosBuilder(const ClosSpec& spec)
      : spec_(spec),
        ipv4_(spec.address_family == AddressFamily::ipv4),
        fabric_{.name = spec.name,
                .address_family = spec.address_family,
                .scale_up = spec.scale_up,
                .hop_latency = spec.hop_latency,
                .buffer = spec.buffer} {}

  Fabric build() && {
    for (int host = 0; host < spec_.hosts; ++host) {
      add_host(host);
    }
    for (int plane = 0; plane < spec_.planes; ++plane) {
      add_plane(plane);
    }
    fabric_.dilation = spec_.dilation ? *spec_.dilation : default_dilation(fabric_);
    return std::move(fabric_);
  }

 private:
  Port next_port(const std::string& node) {
    return {node, fmt::format("swp{}", ++used_ports_[node])};
  }

  void add_host(int host) {
    fabric_.nodes.push_back({.name = host_name(host), .role = Role::host});
    const int group = host / spec_.hosts_per_leaf;
    for (int rail = 0; rail < spec_.rails; ++rail) {
      const int leaf = spec_.layout == Layout::rail ? group * spec_.rails + rail : group;
      for (int plane = 0; plane < spec_.planes; ++plane) {
        fabric_.host_ports.push_back(host_port(host, rail, plane));
        fabric_.cables.push_back({fabric_.host_ports.back().port,
                                  next_port(switch_name(Role::leaf, plane, leaf)), spec_.port_rate,
                                  spec_.mtu});
      }
    }
  }

  [[nodiscard]] HostPort host_port(int host, int rail, int plane) const {
    // RFC 6164 advises against the all-zero interface identifier, so IPv6 links start at ::2.
    const auto link_address = [&](int side) {
      return ipv4_ ? ipv4_address(plane, 2 * (host * spec_.rails + rail) + side)
                   : ipv6_address(plane, host + 1, 2 * (rail + 1) + side);
    };
    return {.port = {host_name(host), fmt::format("r{}{}", rail, plane_name(plane))},
            .rail = rail,
            .plane = plane,
            .address = link_address(1),
            .gateway = link_address(0),
            .subnet = link_address(0) + (ipv4_ ? "/31" : "/127")};
  }

  void add_switch(Role role, int plane, int index) {
    const bool leaf = role == Role::leaf;
    const int slot = (leaf ? first_leaf_slot : first_spine_slot) + index + 1;
    // Spines share a number, so that no route leads from one spine through a leaf to another.
    const int asn = (plane + 1) * asns_per_plane + (leaf ? index + 1 : 0);
    fabric_.nodes.push_back({.name = switch_name(role, plane, index),
                             .role = role,
                             .plane = plane,
                             .asn = first_private_asn + static_cast<std::uint32_t>(asn),
                             .router_id = ipv4_address(plane, slot),
                             .loopback = ipv4_ ? ipv4_address(plane, slot) + "/32"
                                               : ipv6_address(plane, slot, 1) + "/128"});
  }

  void add_plane(int plane) {
    fabric_.plane_prefixes.push_back(ipv4_ ? ipv4_address(plane, 0) + "/16"
                                           : ipv6_address(plane, 0, 0) + "/48");
    for (int leaf = 0; leaf < leaves_per_plane(spec_); ++leaf) {
      add_switch(Role::leaf, plane, leaf);
      for (int uplink = 0; uplink < spec_.spines * spec_.uplinks; ++uplink) {
        fabric_.cables.push_back(
            {next_port(switch_name(Role::leaf, plane, leaf)),
             next_port(switch_name(Role::spine, plane, uplink / spec_.uplinks)),
             spec_.uplink_rate.value_or(spec_.port_rate), spec_.mtu});
      }
    }
    for (int spine = 0; spine < spec_.spines; ++spine) {
      add_switch(Role::spine, plane, spine);
    }
  }

  const ClosSpec& spec_;
  bool ipv4_;
  Fabric fabric_;
  std::map<std::string, int> used_ports_;
};

}  // namespace

int leaves_per_plane(const ClosSpec& spec) {
  const int groups = (spec.hosts + spec.hosts_per_leaf - 1) / spec.hosts_per_leaf;
  return spec.layout == Layout::rail ? groups * spec.rails : groups;
}

Fabric generate_clos(const ClosSpec& spec) { return ClosBuilder(spec).build(); }

}  // namespace railyard
