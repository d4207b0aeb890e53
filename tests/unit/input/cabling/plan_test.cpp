#include <gmock/gmock.h>

#include "controller/input/cabling/cabling_files.hpp"
#include "controller/model/cabling/plan_names.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/temp_dir.hpp"

namespace railyard {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

CablingPlan plan_from(const std::string& text, const std::string& name = "plan") {
  const TempDir folder;
  return read_cabling_plan(folder.write(name, text));
}

std::string cables_of(const CablingPlan& plan) {
  std::string text;
  for (const Cable& cable : plan.cables) {
    text += to_string(cable.a) + " " + to_string(cable.b) + ";";
  }
  return text;
}

TEST(CablingPlans, EveryFormatIsToldFromItsContent) {
  for (const char* text : {
           "# cables\ngraph G {\n\"a\":\"p1\" -- \"b\":\"q1\"\n a:p2:e -- b:q2 [color=red] }",
           R"(strict graph { b; a:p1 -- b:q1; a:p2 -- b:q2; b:q1 -- a:p1 })",
           R"(digraph { "a:p1" -> "b:q1"; a -> b [taillabel=p2, headlabel=q2] })",
           "graph one { a:p1 -- b:q1 }\ngraph two { a:p2 -- b:q2 }",
           R"({"format": "DOT", "content": "graph { a:p1 -- b:q1; a:p2 -- b:q2 }"})",
           R"({"content": {"nodes": {"a": {}, "b": {}}, "links": [
               [{"node": "a", "interface": "p1", "mac": null}, {"node": "b", "interface": "q1"}],
               [{"node": "a", "interface": "eth0"}, "outbound"],
               ["unconnected", {"node": "b", "interface": "q9"}],
               [{"node": "a", "interface": "p2"}, {"node": "b", "interface": "q2"}]]}})",
           "name: lab\ntopology:\n  nodes: {a: {binds: [absent:/x]}, b: , br: {kind: bridge}}\n"
           "  links:\n  - endpoints: ['a:p1', 'b:q1']\n  - endpoints: ['a:p8', 'br:x']\n"
           "  - {type: dummy, endpoint: {node: a, interface: p9}}\n"
           "  - endpoints: [{node: a, interface: p2}, {node: b, interface: q2}]\n",
           "node,port,peer_node,peer_port\na,p1,b,q1\na,p2,b,q2\nB,Q1,A,P1",
           "\xef\xbb\xbfHall 2, row 4\r\n\r\nZ-Port;A-Rack;A-Node Name;A-Port;Z-Node Name\r\n"
           "q1;\"R;1\";a;p1;b\r\n;;;;\r\nq2;R2; a\u00a0;p2;b\r\n",
           "Source,,Destination,\nDevice,Port,Device,Port\na,p1,b,q1\n# spare\na,p2,b,q2\n",
           "Host\tSwitch\tSwitch Port\tHost NIC\na\tb\tq1\tp1\na\tb\tq2\tp2\n",
           "StartDevice,StartPort,EndDevice,EndPort,VlanID\na,p1,b,q1,\na,p2,b,q2,\n",
           "side_a_device,side_a_type,side_a_name,side_b_device,side_b_type,side_b_name\n"
           "a,x,p1,b,x,q1\na,x,p2,b,x,q2\n",
           "| From | To |\n|---|---|\n| a:p1 | b:q1 |\n| a:p2 | b:q2 |\n",
       }) {
    EXPECT_EQ(cables_of(plan_from(text)), "a:p1 b:q1;a:p2 b:q2;") << text;
  }
}

TEST(CablingPlans, AllThatRenderWritesIsTheFabricsPlan) {
  const CablingPlan fabric = read_cabling_plan("topologies/dual-plane.toml");
  EXPECT_EQ(fabric.cables.size(), 24U);
  for (const std::string name : {"cabling.dot", "cabling.csv", "dual-plane.clab.yml"}) {
    EXPECT_EQ(cables_of(read_cabling_plan("topologies/dual-plane/" + name)), cables_of(fabric));
  }
}

TEST(CablingPlans, RowsThatAreLeftOutAreNamed) {
  const CablingPlan plan = plan_from(
      "Node,Node Interface,Peer Node,Peer Interface,Node Interface Enabled\n"
      "a,p1,b,q1,True\na,p2,b,q2,True\nb,q2,a,p2,False\na,p3,n/a,,True\nTotal,,,,\n");
  EXPECT_EQ(cables_of(plan), "a:p1 b:q1;");
  EXPECT_THAT(plan.warnings, ElementsAre(HasSubstr(":5: this row lacks an end"),
                                         HasSubstr(":4: this cable is not enabled")));
}

TEST(CablingPlans, BadOnesAreRefused) {
  const std::string header = "node,port,peer_node,peer_port\n";
  for (const BadInput& bad : std::vector<BadInput>{
           {"", "no row names the two ends"},
           {"leaf1,port1,spine1,port1\nleaf1,port2,spine2,port1\n", "no row names the two ends"},
           {header, "the plan has no cable"},
           {header + "a,p1,b,q1\na,p1,c,q1\n", ":3: a:p1 is cabled to c:q1, and on line 2 to b:q1"},
           {header + "a,p1,b,q1\n,p2,b,q2\n", ":3: the cable from \":p2\" to \"b:q2\" lacks"},
           {header + "a,p1,a,p1\n", "both ends of the cable are a:p1"},
           {header + "a,\"p1,b,q1\na,p2,b,q2\n", ":2: a quotation mark is never closed"},
           {"graph {\n leaf-a:p1 -- b:q1 }", "not valid DOT: syntax error in line 2"},
           {"graph { leaf-1:p1 -- b:q1 }", "ends in \"-1\" is not in quotes"},
           {"graph { a:p1 -- \"b:q1 }", "not valid DOT"},
           {"graph { a:p1 -- b:q1", "not valid DOT"},
           {"graph { a -- b }", R"(the edge from "a" to "b" lacks a port)"},
           {R"({"lldp": {}})", "this is an LLDP dump"},
           {R"({"links": [[{"node": "a"}, "outbound"]]})", "lacks the key \"interface\""},
           {R"({"links": [)", "cut short"},
           {"{\"a\":" + std::string(50, '[') + std::string(50, ']') + "}", "nested too deeply"},
           {"topology:\n  nodes: {a: }\n  links: [{endpoints: [a, b]}]", "is not an endpoint"},
       }) {
    EXPECT_THAT(refusal([&] { plan_from(bad.text); }), HasSubstr(bad.message)) << bad.text;
  }
}

TEST(PlanNames, NodesMatchAcrossCaseAndDomainsButNeverByGuess) {
  const PlanNames names({.nodes = {"Leaf_1", "leaf10", "s1.east", "s1.west", "h1.dc.example"},
                         .node_prefix = "clab-lab-"});
  for (const auto& [given, planned] :
       std::map<std::string, std::string>{{"leaf-1.example.com", "Leaf_1"},
                                          {"LEAF10(FDO123)", "leaf10"},
                                          {"clab-lab-leaf10", "leaf10"},
                                          {"H1", "h1.dc.example"},
                                          {"s1.west.example", "s1.west"},
                                          {"s1", ""},
                                          {"s1.north", ""},
                                          {"leaf", ""},
                                          {"", ""}}) {
    EXPECT_EQ(names.node(given).value_or(""), planned) << given;
  }
}

TEST(PlanNames, PortsMatchTheirAbbreviations) {
  CablingPlan plan;
  for (const char* name : {"Ethernet0", "Ethernet1/1", "ethernet-2/1", "Gi0/1", "TenGigE0/1",
                           "swp01s0", "et-0/0/3", "100GE1/0/1", "17", "ens1f0"}) {
    plan.cables.push_back({{"a", name}, {"b", name}});
  }
  const PlanNames names(plan);
  for (const auto& [given, planned] :
       std::map<std::string, std::string>{{"Et1/1", "Ethernet1/1"},
                                          {"ETHERNET 1/1", "Ethernet1/1"},
                                          {"e2-1", "ethernet-2/1"},
                                          {"GigabitEthernet0/1", "Gi0/1"},
                                          {"Te0/1", "TenGigE0/1"},
                                          {"swp1s0", "swp01s0"},
                                          {"et-0/0/3.0", "et-0/0/3"},
                                          {"100ge1/0/1", "100GE1/0/1"},
                                          {"swp17", "17"},
                                          {"eth0", ""},
                                          {"Ethernet11", ""},
                                          {"0/1", ""},
                                          {"swp1", ""},
                                          {"xe-0/0/3", ""},
                                          {"enp1f0", ""}}) {
    EXPECT_EQ(names.port("a", given).value_or(Port{}).name, planned) << given;
  }
}

}  // namespace
}  // namespace railyard
