// Any fabric that a file can describe is sound, and survives every form in which it is written.
#include <fmt/core.h>

#include <map>
#include <set>

#include "controller/input/cabling/cabling_files.hpp"
#include "controller/input/files/fabric_file.hpp"
#include "controller/input/files/fabric_writer.hpp"
#include "controller/input/files/lab_file.hpp"
#include "tests/support/temp_dir.hpp"
#include "tests/unit/properties/holds.hpp"

namespace railyard {
namespace {

ClosSpec draw_spec(int most_hosts, int most_of_rest) {
  ClosSpec spec{.name = "drawn",
                .hosts = draw(1, most_hosts),
                .hosts_per_leaf = draw(1, most_hosts),
                .rails = draw(1, most_of_rest),
                .planes = draw(1, most_of_rest),
                .layout = static_cast<Layout>(draw(0, 1)),
                .spines = draw(1, most_of_rest),
                .uplinks = draw(1, 2),
                .port_rate = 25_Gbps * draw(1, 32),
                .uplink_rate = 25_Gbps * draw(1, 32),
                .address_family = static_cast<AddressFamily>(draw(0, 1)),
                .tiers = draw(2, 3),
                .leaves_per_pod = draw(1, 3),
                .host_routing = static_cast<HostRouting>(draw(0, 1))};
  spec.cores = spec.spines * draw(1, 2);
  return spec;
}

std::string repeated_identity(const Fabric& fabric) {
  std::multiset<std::string> all;
  for (const Node& node : fabric.nodes) {
    all.insert({node.name, node.router_id.empty() ? "" : "id " + node.router_id,
                node.loopback.substr(0, node.loopback.find('/')),
                node.role <= Role::leaf && node.asn != 0 ? std::to_string(node.asn) : ""});
  }
  for (const Cable& cable : fabric.cables) {
    all.insert(
        {to_string(cable.a), to_string(cable.b), mac_address(cable.a), mac_address(cable.b)});
  }
  for (const HostPort& port : fabric.host_ports) {
    all.insert({port.address, port.gateway, "net " + port.subnet});
  }
  all.erase("");
  const auto twice = std::ranges::adjacent_find(all);
  return twice == all.end() ? "" : *twice + " is used twice";
}

TEST(FabricProperties, NoNameOrAddressIsUsedTwice) {
  expect_property([] { return repeated_identity(generate_clos(draw_spec(12, 3))); });
}

TEST(FabricProperties, EachPlaneIsOneNetworkThatEveryGpuJoinsOnce) {
  expect_property([]() -> std::string {
    const ClosSpec spec = draw_spec(8, 3);
    const Fabric fabric = generate_clos(spec);
    std::map<std::string, std::string> joined_to;
    const auto network_of = [&](std::string node) {
      while (joined_to.contains(node)) {
        node = joined_to[node];
      }
      return node;
    };
    for (const Cable& cable : fabric.cables) {
      const Node& lower = *find_node(fabric, cable.a.node);
      const Node& upper = *find_node(fabric, cable.b.node);
      if (static_cast<int>(upper.role) != static_cast<int>(lower.role) + 1 ||
          plane_of(fabric, cable) != upper.plane || (lower.plane && lower.plane != upper.plane)) {
        return to_string(cable.a) + " leaves its plane, or skips a tier";
      }
      if (lower.role != Role::host && network_of(lower.name) != network_of(upper.name)) {
        joined_to.emplace(network_of(lower.name), network_of(upper.name));
      }
    }
    std::map<std::string, int> ports;
    for (const HostPort& port : fabric.host_ports) {
      ++ports[network_of(find_cable(fabric.cables, port.port)->b.node)];
    }
    const bool whole =
        std::ssize(ports) == spec.planes && std::ranges::all_of(ports, [&](const auto& network) {
          return network.second == spec.hosts * spec.rails;
        });
    return whole ? "" : fabric_toml(spec);
  });
}

Names cable_names(const std::vector<Cable>& cables, bool with_rates = false) {
  Names names;
  for (const Cable& cable : cables) {
    names.push_back(fmt::format("{} {} {}", to_string(cable.a), to_string(cable.b),
                                with_rates ? cable.rate.bits_per_second : 0));
  }
  std::ranges::sort(names);
  return names;
}

TEST(FabricProperties, AWrittenFabricFileGivesTheSameCables) {
  const TempDir folder;
  expect_property([&] {
    const ClosSpec spec = draw_spec(8, 3);
    const ClosSpec read = read_fabric_file(folder.write("f.toml", fabric_toml(spec))).spec;
    const bool same = cable_names(generate_clos(read).cables, true) ==
                      cable_names(generate_clos(spec).cables, true);
    return same ? "" : fabric_toml(spec);
  });
}

TEST(FabricProperties, EveryRenderedPlanReadsBackAsTheFabricsCables) {
  const TempDir folder;
  expect_property([&]() -> std::string {
    std::string text = fabric_toml(draw_spec(2, 2));
    const LabSource lab = load_lab(folder.write("f.toml", text), {});
    std::vector<Cable> links;
    links.reserve(lab.topology.links.size());
    for (const ClabLink& link : lab.topology.links) {
      links.push_back({link.a.port, link.b.port});
    }
    for (const auto& cables :
         {links,
          read_cabling_plan(folder.write("p.csv", lab.files.at("cabling.csv").content)).cables,
          read_cabling_plan(folder.write("p.dot", lab.files.at("cabling.dot").content)).cables}) {
      if (cable_names(cables) != cable_names(lab.fabric.cables)) {
        return text;
      }
    }
    return "";
  });
}

}  // namespace
}  // namespace railyard
