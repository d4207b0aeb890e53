#include "controller/analysis/diagnose/cabling.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>
#include <sstream>

namespace railyard {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Port port_at(const std::string& text) {
  return {text.substr(0, text.find(':')), text.substr(text.find(':') + 1)};
}

/// Four hosts on two leaves, and two spines.
std::vector<Cable> small_plan() {
  std::vector<Cable> plan;
  for (const std::string leaf : {"1", "2"}) {
    for (const std::string host : {"1", "2", "3", "4"}) {
      plan.push_back({{"h" + host, "p" + leaf}, {"leaf" + leaf, "swp" + host}});
    }
    for (const std::string spine : {"1", "2"}) {
      plan.push_back({{"leaf" + leaf, "up" + spine}, {"spine" + spine, "swp" + leaf}});
    }
  }
  return plan;
}

const std::vector<std::string> all_nodes{"h1",    "h2",    "h3",     "h4",
                                         "leaf1", "leaf2", "spine1", "spine2"};

/// Cables as they really are, and a technician who does what a remedy says.
struct Room {
  explicit Room(const std::vector<Cable>& plan) {
    for (const Cable& cable : plan) {
      connect(cable.a, cable.b);
    }
  }

  void connect(const Port& a, const Port& b) {
    ends[a] = b;
    ends[b] = a;
  }

  void remove(const Port& end) {
    ends.erase(Port(ends.at(end)));
    ends.erase(end);
  }

  /// Either port may be empty.
  void exchange(const Port& x, const Port& y) {
    const auto moved = [&](const Port& port) { return port == x ? y : port == y ? x : port; };
    std::map<Port, Port> after;
    for (const auto& [a, b] : ends) {
      after[moved(a)] = moved(b);
    }
    ends = after;
  }

  [[nodiscard]] Lldp lldp(const std::vector<std::string>& asked = all_nodes) const {
    Lldp seen{asked};
    for (const auto& [a, b] : ends) {
      if (std::ranges::count(asked, a.node) > 0) {
        seen.neighbours.push_back({a, b});
      }
    }
    return seen;
  }

  void follow(const Finding& finding) {
    const auto& [a, b] = finding.links.at(0);
    if (finding.kind == FindingKind::missing) {
      ASSERT_FALSE(ends.contains(a) || ends.contains(b)) << finding.remedy;
      connect(a, b);
    } else if (finding.kind == FindingKind::unexpected) {
      ASSERT_EQ(ends.at(a), b);
      remove(a);
    } else {
      follow_moves(finding.remedy + ",");
    }
  }

  void follow_moves(const std::string& remedy) {
    std::istringstream words(remedy);
    std::vector<Port> ports;
    bool to_empty_port = false;
    for (std::string word; words >> word;) {
      to_empty_port = word == "move" || (to_empty_port && word != "exchange");
      if (word.find(':') != std::string::npos) {
        ports.push_back(port_at(word.substr(0, word.find(','))));
      }
      if (ports.size() == 2 && word.ends_with(',')) {
        ASSERT_TRUE(ends.contains(ports[0])) << remedy;
        ASSERT_TRUE(!to_empty_port || !ends.contains(ports[1])) << remedy;
        exchange(ports[0], ports[1]);
        ports.clear();
      }
    }
  }

  std::map<Port, Port> ends;
};

Room miswired(const std::vector<Cable>& plan, std::mt19937& random) {
  Room room(plan);
  const auto any_port = [&] {
    const Cable& cable = plan[random() % plan.size()];
    const Port& end = random() % 2 == 0 ? cable.a : cable.b;
    return random() % 5 == 0 ? Port{end.node, "spare"} : end;
  };
  for (auto mistakes = 1 + random() % 8; mistakes > 0; --mistakes) {
    const Port x = any_port();
    const Port y = any_port();
    if (x != y && !room.ends.contains(x) && !room.ends.contains(y)) {
      room.connect(x, y);
    } else if (random() % 5 == 0 && room.ends.contains(x)) {
      room.remove(x);
    } else {
      room.exchange(x, y);
    }
  }
  return room;
}

std::vector<std::string> remedies(const Room& room, const std::vector<std::string>& asked) {
  std::vector<std::string> all;
  for (const Finding& finding : check_cabling(small_plan(), room.lldp(asked))) {
    all.push_back(to_string(finding.kind) + ": " +
                  finding.remedy.substr(0, finding.remedy.find(';')));
  }
  return all;
}

TEST(CheckCabling, TheMovesMendRandomMiswiresInAnyOrderOfTheirFindings) {
  const auto plan = small_plan();
  for (unsigned seed = 0; seed < 1000; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Room room = miswired(plan, random);
    auto findings = check_cabling(plan, room.lldp());
    const auto others = std::ranges::find_if(findings, [](const Finding& finding) {
      return finding.kind == FindingKind::missing || finding.kind == FindingKind::unexpected;
    });
    std::shuffle(findings.begin(), others, random);
    for (const Finding& finding : findings) {
      room.follow(finding);
    }
    ASSERT_TRUE(room.ends == Room(plan).ends);
  }
}

TEST(CheckCabling, WithSomeDumpsTheMovesMendWhatThoseNodesSee) {
  const auto plan = small_plan();
  for (unsigned seed = 0; seed < 500; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Room room = miswired(plan, random);
    const std::vector<std::string> asked{all_nodes[seed % 8], all_nodes[seed / 8 % 8]};
    const Room before = room;
    for (const Finding& finding : check_cabling(plan, room.lldp(asked))) {
      if (finding.kind == FindingKind::swap || finding.kind == FindingKind::misplaced) {
        room.follow(finding);
        for (const auto& [a, b] : finding.links) {
          EXPECT_EQ(room.ends.at(a), b);
          EXPECT_FALSE(before.ends.contains(a) && before.ends.at(a) == b);
        }
      }
    }
  }
}

TEST(CheckCabling, AnExchangeOnOneNodeIsUndoneThere) {
  Room room(small_plan());
  EXPECT_THAT(remedies(room, all_nodes), IsEmpty());
  room.exchange(port_at("h2:p1"), port_at("h2:p2"));
  room.exchange(port_at("leaf1:swp3"), port_at("leaf1:swp4"));
  for (const auto& asked : {all_nodes, {"leaf1", "leaf2"}}) {
    EXPECT_THAT(remedies(room, asked),
                ElementsAre("swap: exchange the plugs in h2:p1 and h2:p2",
                            "swap: exchange the plugs in leaf1:swp3 and leaf1:swp4"));
  }
}

TEST(CheckCabling, APlugInAnAbsentCablesPortMovesOnItsOwnSwitch) {
  Room room(small_plan());
  room.remove(port_at("h1:p1"));
  room.exchange(port_at("leaf1:swp1"), port_at("leaf1:swp2"));
  EXPECT_THAT(remedies(room, all_nodes),
              ElementsAre("misplaced: move the plug in leaf1:swp1 to leaf1:swp2",
                          "missing: connect h1:p1 to leaf1:swp1"));
  EXPECT_THAT(remedies(room, {"h2"}), ElementsAre(HasSubstr("(or exchange them, if that port")));
  EXPECT_THAT(remedies(room, {"spine1"}), IsEmpty());
}

TEST(CheckCabling, ASightingFromOneEndIsEnough) {
  Lldp lldp = Room(small_plan()).lldp({"leaf1", "leaf2"});
  lldp.nodes = all_nodes;
  EXPECT_THAT(check_cabling(small_plan(), lldp), IsEmpty());
}

TEST(CheckCabling, AStaleNeighbourIsAContradictionAndNoMove) {
  Lldp lldp = Room(small_plan()).lldp();
  lldp.neighbours.insert(lldp.neighbours.begin(), {port_at("leaf1:swp1"), port_at("h2:p1")});
  const auto findings = check_cabling(small_plan(), lldp);
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0].summary, "leaf1:swp1 has more than one neighbour");
  EXPECT_EQ(findings[0].evidence,
            "LLDP: leaf1:swp1 sees h2:p1, but also joins leaf1:swp1 to h1:p1");
}

TEST(CheckCabling, APortThatSeesItselfIsLoopedBack) {
  const auto findings =
      check_cabling({small_plan()[0]}, {{"h1"}, {{port_at("h1:p1"), port_at("h1:p1")}}});
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0].summary, "h1:p1 is looped back");
}

TEST(CheckCabling, NoRandomSightingAgainstThePlanGoesUnreported) {
  const auto plan = small_plan();
  const Room right(plan);
  for (unsigned seed = 0; seed < 500; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    // Dumps taken at three different times.
    Lldp lldp{all_nodes};
    for (int time = 0; time < 3; ++time) {
      const auto more = miswired(plan, random).lldp().neighbours;
      std::ranges::copy_if(more, std::back_inserter(lldp.neighbours),
                           [&](const Neighbour&) { return random() % 2 == 0; });
    }
    const auto findings = check_cabling(plan, lldp);
    for (const auto& [port, seen] : lldp.neighbours) {
      const auto names_an_end = [&, a = to_string(port), b = to_string(seen)](const Finding& one) {
        return names(one, a) || names(one, b);
      };
      EXPECT_TRUE((right.ends.contains(port) && right.ends.at(port) == seen) ||
                  std::ranges::any_of(findings, names_an_end));
    }
    std::ranges::shuffle(lldp.neighbours, random);
    EXPECT_TRUE(std::ranges::equal(findings, check_cabling(plan, lldp), {}, &Finding::evidence,
                                   &Finding::evidence));
  }
}

}  // namespace
}  // namespace railyard
