#include <cgraph.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <memory>

#include "common/text.hpp"
#include "controller/input/cabling/plan_builder.hpp"
#include "controller/input/document/document.hpp"

namespace railyard {
namespace {

/// Collects cgraph's errors and warnings. It is global because cgraph's callback takes no context.
std::string complaints;

int keep_complaint(char* text) {
  complaints += text;
  return 0;
}

std::string attribute(void* object, std::string name) {
  const char* value = agget(object, name.data());
  return value != nullptr ? std::string(trim(value)) : "";
}

/// Blanks out the keyword "strict". A strict graph merges the edges between two nodes, which would
/// lose parallel cables.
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

/// Returns the length of the string or comment that `text` starts with, or 1 if it starts with
/// neither.
std::size_t token_end(std::string_view text) {
  const auto through = [&](std::string_view end) {
    const auto at = text.find(end, 1);
    return at == std::string_view::npos ? text.size() : at + end.size();
  };
  if (text.starts_with('"')) {
    std::size_t at = 1;
    while (at < text.size() && text[at] != '"') {
      at += text[at] == '\\' ? 2 : 1;
    }
    return std::min(at + 1, text.size());
  }
  if (text.starts_with("//") || text.starts_with('#')) {
    return std::min(text.find('\n'), text.size());
  }
  return text.starts_with("/*") ? through("*/") : 1;
}

/// DOT joins each node of a group to each of the next, so a short file can make billions of edges.
void refuse_edges_to_groups(std::string_view text, const std::string& file) {
  bool in_edge = false;
  bool in_attributes = false;
  for (auto rest = text; !rest.empty(); rest.remove_prefix(token_end(rest))) {
    const char letter = rest.front();
    in_attributes = letter == '[' || (in_attributes && letter != ']');
    in_edge = !in_attributes && letter != ';' && letter != '\n' &&
              (in_edge || rest.starts_with("--") || rest.starts_with("->"));
    if (in_edge && (letter == '{' || letter == ',')) {
      fail_at({file, 1 + static_cast<int>(std::count(text.begin(), rest.begin(), '\n'))},
              "this edge leads to a group of nodes; give each cable an edge of its own");
    }
  }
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

/// Returns true if the edge's ports are named by their LLDP descriptions. Cumulus's Prescriptive
/// Topology Manager sets that with `match_type`, on the edge, in a template or on the graph.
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
      fail_at({file}, "a name that ends in {} is not in quotes; add them", in_quotes(name));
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
  if (find_no_break_space(text, "\"")) {
    fail_at({file},
            "the file has no-break spaces, as web pages leave in copied text; use plain ones");
  }
  refuse_edges_to_groups(text, file);
  std::string source = without_strict(text) + "\n";
  const InputStream stream(fmemopen(source.data(), source.size(), "r"));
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
    if (first.find("memory exhausted") != std::string::npos) {
      fail_at({file}, "subgraphs are nested, or edges chained, too deeply; flatten them");
    }
    fail_at({file}, fmt::format(R"(not valid DOT: {}; write graph {{ "leaf1":"swp1" -- )"
                                R"("spine1":"swp1" }}, with names in straight quotes)",
                                trim(first.substr(first.find(':') + 1))));
  }
  for (const auto& graph : graphs) {
    read_graph(graph.get(), file, plan);
  }
}

}  // namespace railyard
