#include <cgraph.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <memory>

#include "common/text.hpp"
#include "controller/cabling/plan_builder.hpp"
#include "controller/formats/document.hpp"

namespace railyard {
namespace {

/// cgraph's callback for errors and warnings takes no context.
std::string complaints;

int keep_complaint(char* text) {
  complaints += text;
  return 0;
}

std::string attribute(void* object, std::string name) {
  const char* value = agget(object, name.data());
  return value != nullptr ? std::string(trim(value)) : "";
}

/// A strict graph merges the edges between two nodes, and parallel cables with them.
std::string without_strict(std::string text) {
  const std::string lowered = lower(text);
  for (auto at = lowered.find("strict"); at != std::string::npos;
       at = lowered.find("strict", at + 1)) {
    const std::string_view rest = trim(std::string_view(lowered).substr(at + 6));
    if (rest.starts_with("graph") || rest.starts_with("digraph")) {
      text.replace(at, 6, 6, ' ');
    }
  }
  return text;
}

/// `side` is "tail" or "head".
Port end_of(Agedge_t* edge, Agnode_t* node, const std::string& side) {
  const std::string name(trim(agnameof(node)));
  std::string port = attribute(edge, side + "port");
  const Names compass{"n", "ne", "e", "se", "s", "sw", "w", "nw", "c", "_"};
  if (const auto colon = port.rfind(':');
      colon != std::string::npos && contains(compass, port.substr(colon + 1))) {
    port.resize(colon);
  }
  if (!port.empty()) {
    return {name, port};
  }
  return split_port(name).value_or(Port{name, attribute(edge, side + "label")});
}

/// PTM's `match_type`, from the edge, a template that it names, or the graph.
bool matches_descriptions(Agraph_t* graph, Agedge_t* edge) {
  for (const std::string& settings : {attribute(edge, "LLDP"), attribute(graph, "LLDP")}) {
    std::string all = settings;
    for (const std::string& setting : split(settings, ',')) {
      if (trim(setting).starts_with("lldptmpl")) {
        all += attribute(graph, std::string(trim(setting.substr(setting.find('=') + 1))));
      }
    }
    if (all.find("match_type") != std::string::npos) {
      return all.find("portdescr") != std::string::npos;
    }
  }
  return false;
}

void read_graph(Agraph_t* graph, const std::string& file, PlanBuilder& plan) {
  std::map<std::uint64_t, Agedge_t*> edges;  // In the file's order.
  for (Agnode_t* node = agfstnode(graph); node != nullptr; node = agnxtnode(graph, node)) {
    const std::string name(trim(agnameof(node)));
    // To DOT, a bare leaf-1 is the two nodes "leaf" and "-1".
    if (name.starts_with('-')) {
      fail_at({file},
              fmt::format("a name that ends in {} is not in quotes; add them", in_quotes(name)));
    }
    if (!split_port(name)) {
      plan.add_node(name);
    }
    for (Agedge_t* edge = agfstout(graph, node); edge != nullptr; edge = agnxtout(graph, edge)) {
      edges[AGSEQ(edge)] = edge;
    }
  }
  for (const auto& [sequence, edge] : edges) {
    const Port a = end_of(edge, agtail(edge), "tail");
    const Port b = end_of(edge, aghead(edge), "head");
    if (a.name.empty() || b.name.empty()) {
      fail_at({file}, fmt::format(R"(the edge from {} to {} lacks a port; write "leaf1":"swp1" -- )"
                                  R"("spine1":"swp1")",
                                  in_quotes(a.node), in_quotes(b.node)));
    }
    plan.add_cable(a, b, {file});
    for (const auto& [key, port] : {std::pair("left_mac", a), std::pair("right_mac", b)}) {
      if (const std::string mac = attribute(edge, key); !mac.empty()) {
        plan.add_mac(mac, port);
      }
    }
    if (matches_descriptions(graph, edge)) {
      plan.match_by_description(a);
      plan.match_by_description(b);
    }
  }
}

}  // namespace

void read_dot_plan(const std::string& text, const std::string& file, PlanBuilder& plan) {
  if (const auto at = text.find("\u00a0"); at != std::string::npos && text.find('"') > at) {
    fail_at({file},
            "the file has no-break spaces, as web pages leave in copied text; use plain ones");
  }
  std::string source = without_strict(text) + "\n";
  const auto close = [](std::FILE* open) { std::fclose(open); };
  const std::unique_ptr<std::FILE, decltype(close)> stream(
      fmemopen(source.data(), source.size(), "r"), close);
  complaints.clear();
  agseterrf(keep_complaint);
  agreadline(1);
  // The parser keeps what it has not consumed, so all is read before anything can throw.
  std::vector<std::unique_ptr<Agraph_t, int (*)(Agraph_t*)>> graphs;
  while (Agraph_t* graph = agread(stream.get(), nullptr)) {
    graphs.emplace_back(graph, agclose);
  }
  if (!complaints.empty()) {
    const std::string first = complaints.substr(0, complaints.find('\n'));
    fail_at({file}, fmt::format(R"(not valid DOT: {}; write graph {{ "leaf1":"swp1" -- )"
                                R"("spine1":"swp1" }}, with names in straight quotes)",
                                trim(first.substr(first.find(':') + 1))));
  }
  for (const auto& graph : graphs) {
    read_graph(graph.get(), file, plan);
  }
}

}  // namespace railyard
