// NVIDIA Air and containerlab both list nodes by name, and links as pairs of ends.
#include <fmt/core.h>

#include "common/text.hpp"
#include "controller/input/cabling/plan_builder.hpp"
#include "controller/input/document/json_document.hpp"
#include "controller/input/document/shell_syntax.hpp"

namespace railyard {
namespace {

/// Reads one end of a link. Returns nothing for a bare word, such as Air's "outbound".
std::optional<Port> read_end(const Value& value, PlanBuilder& plan) {
  if (value.type != Value::Type::table) {
    return split_port(value.as_string());
  }
  const Table table(value, "an end of a link");
  Port port{std::string(trim(table.at("node").as_string())),
            std::string(trim(table.at("interface").as_string()))};
  if (const Value* mac = table.find("mac")) {
    plan.add_mac(mac->as_string(), port);
  }
  return port;
}

std::vector<Value> two_ends(const Value& list) {
  std::vector<Value> ends = list.as_list();
  if (ends.size() != 2) {
    list.fail("a link has two ends, not {}; correct it", ends.size());
  }
  return ends;
}

void read_air_link(const Value& link, PlanBuilder& plan) {
  const auto ends = two_ends(link);
  const auto a = read_end(ends[0], plan);
  const auto b = read_end(ends[1], plan);
  if (a && b) {
    plan.add_cable(*a, *b, link.place);
  } else if (!a && !b) {
    link.fail(
        fmt::format(R"(the link from {} to {} has no port; give an end "node" and "interface")",
                    in_quotes(ends[0].text), in_quotes(ends[1].text)));
  } else if (lower(ends[a ? 1 : 0].text) != "unconnected") {
    plan.exempt(a ? *a : *b);
  }
}

/// `outside` names the nodes that do not run LLDP: the machine that hosts the lab, and its bridges.
void read_clab_link(const Value& value, const std::set<std::string>& outside, PlanBuilder& plan) {
  const Table link(value, "a link");
  const Value* single = link.find("endpoint");
  std::vector<Port> ports;
  for (const Value& end :
       single != nullptr ? std::vector{*single} : two_ends(link.at("endpoints"))) {
    const auto port = read_end(end, plan);
    if (!port) {
      end.fail(in_quotes(end.text) + " is not an endpoint; write NODE:INTERFACE");
    }
    if (!outside.contains(port->node)) {
      ports.push_back(*port);
    }
  }
  if (ports.size() == 2) {
    plan.add_cable(ports[0], ports[1], value.place);
  } else if (!ports.empty()) {
    plan.exempt(ports[0]);
  }
}

}  // namespace

void read_air_plan(const std::string& text, const std::string& file, PlanBuilder& plan) {
  const Value document = parse_json(text, file);
  const Value* wrapped = member(document, "content");
  const Value& content = wrapped != nullptr ? *wrapped : document;
  if (wrapped != nullptr && !content.text.empty()) {
    (trim(content.text).starts_with('{') ? read_air_plan : read_dot_plan)(content.text, file, plan);
    return;
  }
  const Value* links = member(content, "links");
  if (links == nullptr) {
    fail_at({file}, member(document, "lldp") != nullptr
                        ? "this is an LLDP dump; give the plan first, and dumps as --lldp NODE=FILE"
                        : "there are no \"links\"; a JSON plan is a topology of NVIDIA Air");
  }
  if (const Value* nodes = member(content, "nodes")) {
    for (const Value& node : Table(*nodes, "\"nodes\"").entries()) {
      plan.add_node(node.key);
    }
  }
  for (const Value& link : links->as_list()) {
    read_air_link(link, plan);
  }
}

void read_clab_plan(const std::string& text, const std::string& file, PlanBuilder& plan) {
  for (const std::string& line : split(text, '\n')) {
    if (line.find("{{") < line.find('#') &&
        (trim(line).starts_with("{{") || line.find("endpoints") != std::string::npos)) {
      fail_at({file},
              "this is a template; expand it with \"containerlab deploy -t FILE --export-rendered "
              "PLAIN.clab.yml\", and give that file");
    }
  }
  const Value document = parse_yaml(substitute_variables(text, file).text, file);
  const Table lab(document, "a containerlab file");
  const Table topology(lab.at("topology"), "\"topology\"");
  if (const Value* name = lab.find("name")) {
    const Value* prefix = lab.find("prefix");
    const std::string first = prefix != nullptr ? prefix->text : "clab";
    plan.set_node_prefix((first == "__lab-name" ? "" : first + "-") + name->text + "-");
  }
  std::set<std::string> outside{"host", "mgmt-net", "macvlan"};
  const Table nodes(topology.at("nodes"), "\"nodes\"");
  for (const Value& node : nodes.entries()) {
    const Value* kind = member(node, "kind");
    if (kind != nullptr && contains({"bridge", "ovs-bridge", "host"}, kind->text)) {
      outside.insert(node.key);
    } else {
      outside.erase(plan.add_node(node.key));
    }
  }
  if (const Value* links = topology.find("links")) {
    for (const Value& link : links->as_list()) {
      read_clab_link(link, outside, plan);
    }
  }
}

}  // namespace railyard
