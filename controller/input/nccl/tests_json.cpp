#include "controller/input/nccl/tests_json.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/lists.hpp"
#include "common/text.hpp"

namespace railyard {
namespace {

std::optional<TestsTiming> read_timing(const JsonInput& timing) {
  if (!timing) {
    return std::nullopt;
  }
  return TestsTiming{timing[timing.has("cpu_time") ? "cpu_time" : "time"].number(),
                     timing["alg_bw"].number(), timing["bus_bw"].number(),
                     timing["nwrong"].number_if_any()};
}

/// Finds the collective in a run's command line. nccl-tests has a program for each collective,
/// whereas railyard-trafficgen takes the collective as an argument.
std::string named_collective(const JsonInput& arguments) {
  const std::vector<JsonInput> words = arguments.items_if_any();
  for (const JsonInput& item : words) {
    const std::string word = item.text();
    if (std::string name = collective_of_program(word); !name.empty()) {
      return name;
    }
    for (const char* name :
         {"all_reduce", "all_to_all", "all_gather", "reduce_scatter", "broadcast", "reduce",
          "send_recv", "incast", "alltoall", "sendrecv"}) {
      if (word == name) {
        return collective_of_program(word + "_perf");
      }
    }
  }
  return "";
}

void read_configuration(const JsonInput& config, TestsRun& run) {
  std::vector<std::string> groups;
  for (const JsonInput& device : config["devices"].items_if_any()) {
    groups.push_back(device["group"].shown());
    if (const std::string host = device["hostname"].shown(); !host.empty()) {
      add_once(run.hosts, host);
    }
  }
  if (!groups.empty()) {
    // Only the first device of each process is listed.
    const auto factor = [&](const char* key) {
      return config[key] ? std::clamp(config[key].integer(), 1, 1024) : 1;
    };
    run.ranks = static_cast<int>(std::ranges::count(groups, groups.front()) * factor("nthreads") *
                                 factor("ngpus"));
    std::ranges::sort(groups);
    run.groups = static_cast<int>(std::unique(groups.begin(), groups.end()) - groups.begin());
  }
  if (config["iterations"]) {
    run.iterations = config["iterations"].integer();
  }
  if (config["validation"]) {
    run.validated = config["validation"].integer() > 0;
  }
}

}  // namespace

bool is_tests_json(const JsonInput& document) {
  return document.has("nccl_version") || (document.has("results") && document.has("config"));
}

TestsRun read_tests_json(const JsonInput& document, LogWarnings& warnings) {
  TestsRun run;
  read_configuration(document["config"], run);
  int number = 0;
  for (const JsonInput& result : document["results"].items_if_any()) {
    ++number;
    const std::optional<TestsTiming> out_of_place = read_timing(result["out_of_place"]);
    if (!out_of_place) {
      warnings.add(0, fmt::format("result {} is left out: it has no out-of-place figures", number));
      continue;
    }
    run.cpu_time = run.cpu_time || result["out_of_place"].has("cpu_time");
    const std::string op = result["redop"].shown();
    run.rows.push_back({.size = {result["size"].count()},
                        .count = result["count"].count(),
                        .datatype = result["type"].text(),
                        .op = op.empty() ? "none" : op,
                        .root = result["root"] ? result["root"].integer() : -1,
                        .out_of_place = *out_of_place,
                        .in_place = read_timing(result["in_place"])});
  }
  if (std::string name = named_collective(document["args"]); !name.empty()) {
    run.collectives = {std::move(name)};
  } else {
    run.collectives = infer_collectives(run, OpColumn::filled);
    run.inferred = run.collectives.size() == 1;
  }
  if (const JsonInput wrong = document["out_of_bounds"]) {
    run.complete = true;
    run.out_of_bounds = wrong["count"].count();
  } else {
    warnings.add(0, fmt::format("the {} run is truncated: it stops after {}", collective_label(run),
                                counted(run.rows.size(), "row")));
  }
  // The first releases that have -J misspell "bandwidth".
  const JsonInput average =
      document[document.has("average_bus_bandwidith") ? "average_bus_bandwidith"
                                                      : "average_bus_bandwidth"];
  run.average_busbw_GBps =
      average[average.has("bandwidith") ? "bandwidith" : "bandwidth"].number_if_any();
  for (const JsonInput& error : document["errors"].items_if_any()) {
    if (!error.shown().empty()) {
      warnings.add(0, "the test reports a failure: " + in_quotes(error.shown()));
    }
  }
  review_run(run, warnings);
  return run;
}

}  // namespace railyard
