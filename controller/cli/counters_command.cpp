
#include "common/lists.hpp"
#include "controller/cli/commands.hpp"
#include "controller/experiment/port_counters.hpp"
#include "controller/lab/launch/standing_lab.hpp"
#include "controller/report/text/lab_report.hpp"

namespace railyard {
namespace {

struct CountersArguments : Subcommand {
  OptionList places{this, "places", "NODE[:PORT]", "Only these (default: all)"};
  Flag clear{this, "--clear", "Count from now on"};
  LabOption lab{this};
  JsonFlag json{this};
};

void keep_places(std::vector<LinkCounters>& rows, const Names& places) {
  Names known;
  for (const LinkCounters& row : rows) {
    add_once(known, row.from.node);
    known.push_back(to_string(row.from));
  }
  for (const std::string& place : places) {
    if (!contains(known, place)) {
      throw InputError("the lab has no node or port {}: {}", in_quotes(place),
                       suggest(place, known));
    }
  }
  std::erase_if(rows, [&](const LinkCounters& row) {
    return !places.empty() && !contains(places, row.from.node) &&
           !contains(places, to_string(row.from));
  });
}

int show_counters(const CountersArguments& options) {
  if (options.clear && !options.places.empty()) {
    throw InputError("--clear clears every port: leave out the nodes and ports");
  }
  StandingLab lab(options.lab.text);
  const auto status = ask<LabStatus>(lab, StatusRequest{});
  if (!status.info.rdma) {
    throw InputError(
        "lab \"{}\" was started with --no-rdma, so it counts nothing: use `ip -s link` in a node",
        lab.name());
  }
  if (options.clear) {
    clear_counters(lab.name(), status);
  }
  auto rows = counters_since_clear(lab.name(), status);
  keep_places(rows, options.places);
  const Printout counters = counters_printout(status.info, rows);
  return finish({options.clear ? "counters cleared\n" : counters.text, counters.json},
                options.json);
}

}  // namespace

void add_counters_command(CommandLine& line) {
  line.add("counters", "Show what each port of a lab has sent, dropped, marked and paused",
           {"railyard counters --clear; railyard bench; railyard counters",
            "railyard counters leaf-a1 h3:r0a"},
           show_counters);
}

}  // namespace railyard
