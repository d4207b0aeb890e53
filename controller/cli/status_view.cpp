#include "controller/cli/status_view.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "common/text.hpp"
#include "controller/lab/launch/lab_record.hpp"
#include "controller/lessons/sitting.hpp"
#include "controller/report/text/columns.hpp"
#include "controller/report/text/queues_json.hpp"
#include "controller/report/text/table.hpp"

namespace railyard {
namespace {

std::string listed(const char* prefix, const std::vector<std::string>& items) {
  constexpr std::size_t most_shown = 8;
  std::string text;
  for (std::size_t i = 0; i < std::min(items.size(), most_shown); ++i) {
    text += fmt::format("  {}{}\n", prefix, items[i]);
  }
  return items.size() > most_shown
             ? text + fmt::format("  and {} more\n", items.size() - most_shown)
             : text;
}

}  // namespace

std::string status_json(const LabStatus& status) {
  const LabInfo& lab = status.info;
  Json nodes = Json::array();
  for (const Node& node : lab.fabric.nodes) {
    nodes.push_back({{"name", node.name}, {"role", to_string(node.role)}});
  }
  Json ports = Json::array();
  for (const RdmaPort& port : lab.ports) {
    ports.push_back({{"port", to_string(port.port)},
                     {"address", port.address},
                     {"device", lab.rdma ? Json(port.device) : Json()}});
  }
  Json faults = Json::array();
  for (const Fault& fault : status.faults) {
    faults.push_back(fault_json(fault));
  }
  return to_text({{"name", lab.name},
                  {"pid", lab_owner(lab.name).value_or(0)},
                  {"on", lab.in_sandbox ? "sandbox" : "host"},
                  {"launcher", to_string(lab.launcher)},
                  {"kernel", lab.kernel},
                  {"rdma", lab.rdma},
                  {"dilation", lab.fabric.dilation},
                  {"warnings", lab.warnings},
                  {"nodes", nodes},
                  {"ports", ports},
                  {"faults", faults},
                  {"hides_fault", hides_fault(lab.name)},
                  {"health", health_json(status.health)},
                  {"links", links_json(status.links, status.info.fabric.dilation)}});
}

std::string condition_text(const LabStatus& status) {
  const char* none = hides_fault(status.info.name) ? "one fault is hidden\n" : "no faults\n";
  std::string text = status.faults.empty() ? none : "";
  for (std::size_t i = 0; i < status.faults.size(); ++i) {
    text += fmt::format("fault {}: {}\n", i + 1, describe(status.faults[i]));
  }
  return text + describe(status.health) + "\n" + listed("", status.health.sessions_down) +
         listed("no ping from ", status.health.pings_lost);
}

std::string status_text(const LabStatus& status) {
  const LabInfo& lab = status.info;
  std::vector<std::string> switches;
  for (const Node& node : lab.fabric.nodes) {
    if (node.role != Role::host) {
      switches.push_back(node.name);
    }
  }
  std::vector<Row> rows{{"host port", "address", "planned peer", lab.rdma ? "RDMA device" : ""}};
  for (const RdmaPort& port : lab.ports) {
    rows.push_back({to_string(port.port), port.address,
                    to_string(far_end(*find_cable(lab.fabric.cables, port.port), port.port)),
                    port.device});
  }
  return fmt::format(
      "lab {} is up {} ({} launcher, {})\n\n{}\nother nodes: {}\n\n{}", lab.name,
      lab.in_sandbox ? "in the sandbox" : "on this host", to_string(lab.launcher),
      lab.rdma ? fmt::format("rates divided by {:g}", lab.fabric.dilation) : "routing only",
      align_columns(rows, "<<<<"), join(switches, " "), condition_text(status));
}

}  // namespace railyard
