#include <gmock/gmock.h>

#include <set>

#include "controller/model/fabric/clos.hpp"
#include "controller/model/scenario/scenario.hpp"

namespace railyard {
namespace {

using ::testing::ElementsAre;

std::string peer(const Fabric& fabric, const Port& port) {
  const Cable* cable = find_cable(fabric.cables, port);
  return cable == nullptr ? "none" : to_string(far_end(*cable, port));
}

TEST(Clos, LeafPortsGoToHostsAndThenToSpines) {
  const Fabric fabric = generate_clos({.hosts = 6, .uplinks = 2, .uplink_rate = 800_Gbps});
  EXPECT_EQ(peer(fabric, {"h3", "r0a"}), "leaf-a1:swp3");
  EXPECT_EQ(peer(fabric, {"h5", "r0b"}), "leaf-b2:swp1");
  EXPECT_EQ(peer(fabric, {"leaf-a1", "swp6"}), "spine-a1:swp2");
  EXPECT_EQ(peer(fabric, {"leaf-a1", "swp7"}), "spine-a2:swp1");
  EXPECT_EQ(peer(fabric, {"spine-a1", "swp3"}), "leaf-a2:swp3");
  EXPECT_EQ(peer(fabric, {"h7", "r0a"}), "none");
  EXPECT_EQ(fabric.cables.front().rate, 400_Gbps);
  EXPECT_EQ(fabric.cables.back().rate, 800_Gbps);
}

TEST(Clos, LayoutDecidesWhetherRailsShareALeaf) {
  EXPECT_EQ(peer(generate_clos({.hosts = 8, .rails = 2}), {"h6", "r1a"}), "leaf-a4:swp2");
  EXPECT_EQ(peer(generate_clos({.hosts = 8, .rails = 2, .layout = Layout::tor}), {"h6", "r1a"}),
            "leaf-a2:swp4");
}

TEST(Clos, PlanesShareNothingAndAddressesAreUnique) {
  for (const auto family : {AddressFamily::ipv4, AddressFamily::ipv6}) {
    const Fabric fabric =
        generate_clos({.hosts = 40, .rails = 4, .planes = 3, .address_family = family});
    std::multiset<std::string> names;
    for (const auto& cable : fabric.cables) {
      const Node& lower = *find_node(fabric, cable.a.node);
      EXPECT_EQ(lower.plane.value_or(cable.a.name.back() - 'a'),
                find_node(fabric, cable.b.node)->plane);
      names.insert({mac_address(cable.a), mac_address(cable.b)});
    }
    for (const auto& port : fabric.host_ports) {
      names.insert({port.address, port.gateway});
    }
    for (const auto& node : fabric.nodes) {
      if (node.role != Role::host) {
        names.insert(node.loopback.substr(0, node.loopback.find('/')));
      }
      if (node.role == Role::leaf) {
        names.insert(std::to_string(node.asn));
      }
    }
    EXPECT_EQ(std::set(names.begin(), names.end()).size(), names.size());
  }
}

TEST(Clos, AddressesLieInTheirPlane) {
  const Fabric ipv4 = generate_clos({.hosts = 200});
  EXPECT_THAT(ipv4.plane_prefixes, ElementsAre("10.1.0.0/16", "10.2.0.0/16"));
  EXPECT_EQ(ipv4.host_ports.back().address, "10.2.1.143");
  EXPECT_EQ(ipv4.host_ports.back().subnet, "10.2.1.142/31");
  const Fabric ipv6 = generate_clos({.hosts = 2, .address_family = AddressFamily::ipv6});
  EXPECT_THAT(ipv6.plane_prefixes, ElementsAre("fd00:7a:1::/48", "fd00:7a:2::/48"));
  EXPECT_EQ(ipv6.host_ports.back().address, "fd00:7a:2:2::3");
  EXPECT_EQ(ipv6.host_ports.back().gateway, "fd00:7a:2:2::2");
}

TEST(Dilation, BoundsEachPortAndTheirSum) {
  EXPECT_EQ(generate_clos({.hosts = 2}).dilation, 40'000);
  EXPECT_EQ(generate_clos({.hosts = 8}).dilation, 64'000);
  EXPECT_EQ(generate_clos({.hosts = 16}).dilation, 128'000);
  EXPECT_EQ(generate_clos({.hosts = 4, .rails = 4, .scale_up = ScaleUp{4, 3600_Gbps}}).dilation,
            185'600);
  EXPECT_EQ(generate_clos({.hosts = 2, .port_rate = 1_Mbps}).dilation, 1);
  EXPECT_EQ(generate_clos({.hosts = 2, .dilation = 7}).dilation, 7);
}

TEST(Fault, IsDescribedForPeople) {
  Fault fault{.links = {{"h3", "r0a"}}, .factor = 0.25};
  EXPECT_EQ(describe(fault), "h3:r0a at 0.25 of its rate");
  EXPECT_FALSE(is_transient(fault));
  fault.direction = Direction::tx;
  fault.at_iteration = 2;
  EXPECT_EQ(describe(fault), "h3:r0a at 0.25 of its rate (tx only) from iteration 2");
  EXPECT_TRUE(is_transient(fault));
}

}  // namespace
}  // namespace railyard
