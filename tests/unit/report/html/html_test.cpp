#include <gmock/gmock.h>

#include <random>

#include "controller/model/fabric/clos.hpp"
#include "controller/report/html/fabric_layout.hpp"
#include "controller/report/html/stage_view.hpp"

namespace railyard::html {
namespace {

using testing::ElementsAre;

TEST(HtmlMarkup, EscapesTextOnceAndMarkupNever) {
  const Markup inner = markup("<b title=\"{}\">{}</b>", "\"'", std::string("<a>&{}\0", 7));
  EXPECT_EQ(markup("<p>{} {} {}</p>", inner, 2.04, 1.26).source(),
            "<p><b title=\"&#34;&#39;\">&#60;a&#62;&#38;{}\uFFFD</b> 2 1.3</p>");
}

TEST(HtmlLabels, LoseTheirMiddleButNoHalfOfALetter) {
  EXPECT_EQ(elide("leaf-a1", text_width("leaf-a1")), "leaf-a1");
  EXPECT_EQ(elide("rack-seventeen-a1", text_width("1234567") + 1), "rac…-a1");
  EXPECT_EQ(elide("東京のラック", text_width("1234567") + 1), "東…ク");
  EXPECT_EQ(elide("name", 0), "…");
}

TEST(HtmlAxes, EndAtARoundValue) {
  EXPECT_THAT(round_ticks(3.98, 5), ElementsAre(0, 1, 2, 3, 4));
  EXPECT_THAT(round_ticks(101, 3), ElementsAre(0, 50, 100, 150));
  EXPECT_THAT(round_ticks(0, 1), ElementsAre(0, 1));
}

TEST(HtmlLayout, StacksTiersAndKeepsPlanesApart) {
  const FabricLayout layout = lay_out(generate_clos({.hosts = 8, .hosts_per_leaf = 2, .tiers = 3}));
  const auto box = [&](const char* node) { return layout.tile_of({node, "r0b"}).box; };
  EXPECT_LT(box("core-b4").bottom(), box("spine-b1").y);
  EXPECT_LT(box("spine-b4").bottom(), box("leaf-b1").y);
  EXPECT_LT(box("leaf-b4").bottom(), box("h1").y);
  for (const char* node : {"core-b1", "leaf-b4", "h8"}) {
    EXPECT_FALSE(box(node).overlaps(layout.panels.at(0).second)) << node;
    EXPECT_TRUE(box(node).overlaps(layout.panels.at(1).second)) << node;
  }
}

TEST(HtmlLayout, FitsSixtyFourHostsOnAPageHoweverTheyShareLeaves) {
  for (const int share : {1, 2, 4, 8, 16, 32, 64}) {
    EXPECT_EQ(lay_out(generate_clos({.hosts = 64, .hosts_per_leaf = share})).width, full_width)
        << share;
  }
}

TEST(HtmlLayout, PlacesPlanesThatShareASwitchAndHostsWithoutOne) {
  Fabric fabric{.generated = false,
                .nodes = {{"a", Role::host}, {"b", Role::host}, {"router"}, {"spare"}},
                .cables = {{{"a", "1"}, {"router", "1"}},
                           {{"a", "2"}, {"router", "2"}},
                           {{"b", "1"}, {"a", "3"}}},
                .host_ports = {{{"a", "1"}}, {{"a", "2"}, 0, 1}, {{"b", "1"}}}};
  const FabricLayout layout = lay_out(fabric);
  EXPECT_THAT(layout.panels, ElementsAre(testing::Key("All planes")));
  EXPECT_EQ(layout.tiles.size(), 6U);
}

/// Any graph at all: with loops, cables between hosts, and nodes without a cable.
Fabric tangled_fabric(std::mt19937& random) {
  Fabric fabric{.generated = false};
  const std::size_t hosts = 1 + random() % 20;
  for (std::size_t i = 0, count = hosts + random() % 30; i < count; ++i) {
    fabric.nodes.push_back({"n" + std::to_string(i), i < hosts ? Role::host : Role::other});
  }
  std::map<std::string, int> used;
  const auto any_port = [&] {
    const Node& node = fabric.nodes[random() % fabric.nodes.size()];
    const int number = used[node.name]++;
    Port port{node.name, std::to_string(number)};
    if (node.role == Role::host) {
      fabric.host_ports.push_back({port, 0, number});
    }
    return port;
  };
  for (std::size_t count = 1 + random() % 60; count > 0; --count) {
    fabric.cables.push_back({any_port(), any_port()});
  }
  return fabric;
}

TEST(HtmlLayout, GivesEveryNodeOfAnyGraphAPlaceOfItsOwn) {
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    const Fabric fabric = tangled_fabric(random);
    const FabricLayout layout = lay_out(fabric);
    ASSERT_EQ(layout.tiles.size(),
              fabric.nodes.size() - host_names(fabric).size() + fabric.host_ports.size())
        << round;
    for (const auto& [key, tile] : layout.tiles) {
      ASSERT_TRUE(tile.box.x >= 0 && tile.box.right() <= layout.width &&
                  tile.box.bottom() <= layout.height)
          << round;
      ASSERT_EQ(std::ranges::count_if(
                    layout.tiles,
                    [box = tile.box](const auto& other) { return box.overlaps(other.second.box); }),
                1)
          << round;
    }
  }
}

TEST(HtmlStages, LoadIsAShareOfTheRateThatACableHad) {
  const Fabric fabric = generate_clos({.hosts = 2, .planes = 1, .port_rate = 8_Gbps});
  const Cable& first = fabric.cables[0];
  const Cable& second = fabric.cables[1];
  const WorkloadResult ring{
      .figures = Figures{.time = Seconds{1}, .iteration_times = {Seconds{1}, Seconds{1}}},
      .links = {{first.a, first.b, {500'000'000}}, {second.a, second.b, {500'000'000}}}};
  const CaseResult outcome{.faults = {{{.links = {first.a}, .factor = 0.25}, true},
                                      {{.links = {second.a}, .factor = 0.5}, false}},
                           .workloads = {ring}};
  const StageView stage = stage_views({.plan = fabric}, outcome).at(0);
  EXPECT_DOUBLE_EQ(stage.loads.at({first.a, first.b}).share, 1);
  EXPECT_DOUBLE_EQ(stage.loads.at({second.a, second.b}).share, 0.25);
  EXPECT_EQ(stage.marks.size(), 1U) << "a fault that was not applied is not drawn";
}

}  // namespace
}  // namespace railyard::html
