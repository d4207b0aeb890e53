#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "common/text.hpp"
#include "controller/cli/commands.hpp"
#include "controller/input/document/document.hpp"
#include "controller/lab/launch/standing_lab.hpp"
#include "controller/lessons/port_counters.hpp"
#include "controller/report/text/columns.hpp"
#include "controller/report/text/json.hpp"

namespace railyard {
namespace {

struct CountersArguments {
  std::vector<std::string> places;
  std::string lab;
  bool clear = false;
  bool json = false;
};

void keep_places(std::vector<LinkCounters>& rows, const Names& places) {
  Names known;
  for (const LinkCounters& row : rows) {
    if (!contains(known, row.from.node)) {
      known.push_back(row.from.node);
    }
    known.push_back(to_string(row.from));
  }
  for (const std::string& place : places) {
    if (!contains(known, place)) {
      throw InputError(fmt::format("the lab has no node or port {}: {}", in_quotes(place),
                                   suggest(place, known)));
    }
  }
  std::erase_if(rows, [&](const LinkCounters& row) {
    return !places.empty() && !contains(places, row.from.node) &&
           !contains(places, to_string(row.from));
  });
}

Json counters_json(const std::vector<LinkCounters>& rows) {
  Json ports = Json::array();
  for (const LinkCounters& row : rows) {
    const PriorityCounters queue = row.priorities.empty() ? PriorityCounters{} : row.priorities[0];
    ports.push_back({{"port", to_string(row.from)},
                     {"planned_peer", to_string(row.to)},
                     {"bytes", row.bytes.count},
                     {"packets", row.packets},
                     {"buffer_drops", row.drops - std::min(row.drops, row.lost)},
                     {"lost", row.lost},
                     {"fcs_errors", row.fcs_errors},
                     {"ecn_marks", queue.ecn_marks},
                     {"pause_frames", queue.pause_frames}});
  }
  return ports;
}

std::string counters_table(const Json& ports, bool with_queues) {
  Row heading{"sent by", "planned peer", "bytes", "packets", "dropped", "lost", "FCS errors"};
  if (with_queues) {
    heading.insert(heading.end(), {"ECN marks", "pause frames"});
  }
  std::vector<Row> rows{heading};
  for (const Json& port : ports) {
    Row& row = rows.emplace_back();
    for (const Json& cell : port) {
      row.push_back(cell.is_string() ? cell.get<std::string>() : cell.dump());
    }
    row.resize(heading.size());
  }
  return align_columns(rows, "<<>>>>>>>");
}

int show_counters(const CountersArguments& options) {
  if (options.clear && !options.places.empty()) {
    throw InputError("--clear clears every port: leave out the nodes and ports");
  }
  StandingLab lab(options.lab);
  const auto status = ask<LabStatus>(lab, StatusRequest{});
  if (!status.info.rdma) {
    throw InputError(fmt::format(
        "lab \"{}\" was started with --no-rdma, so it counts nothing: use `ip -s link` in a node",
        lab.name()));
  }
  if (options.clear) {
    clear_counters(lab.name(), status);
  }
  auto rows = counters_since_clear(lab.name(), status);
  const auto order = [&](const LinkCounters& row) {
    return find_node(status.info.fabric, row.from.node);
  };
  std::ranges::stable_sort(rows, {}, order);
  keep_places(rows, options.places);
  const Json ports = counters_json(rows);
  if (options.json) {
    print(to_text({{"format", 1}, {"name", lab.name()}, {"ports", ports}}));
  } else {
    print(options.clear ? "counters cleared\n"
                        : counters_table(ports, status.info.fabric.qos.has_value()));
  }
  return 0;
}

}  // namespace

void add_counters_command(CommandLine& line) {
  auto [command, options] =
      line.add("counters", "Show what each port of a lab has sent, dropped, marked and paused",
               {"railyard counters --clear; railyard bench; railyard counters",
                "railyard counters leaf-a1 h3:r0a"},
               show_counters);
  command.option("places", options.places, "NODE[:PORT]", "Only these (default: all)");
  command.flag("--clear", options.clear, "Count from now on");
  add_lab_option(command, options.lab);
  add_json_flag(command, options.json);
}

}  // namespace railyard
