#include <fmt/core.h>

#include <algorithm>

#include "controller/formats/scenario_tables.hpp"

namespace railyard {
namespace {

constexpr int max_iterations = 10'000;
constexpr int max_qps = 128;
constexpr int max_verbs_timeout = 31;
constexpr Bytes element_size{4};
constexpr Bytes max_size = 1024_GiB;
constexpr Bytes lab_memory = 16_GiB;
/// A rank holds its input, its output and room for what it receives.
constexpr std::uint64_t buffers_per_rank = 3;

Names read_hosts(const Value& list, const Fabric* fabric) {
  const Names known = fabric != nullptr ? host_names(*fabric) : Names{};
  Names hosts;
  for (const Value& item : list.as_list()) {
    const std::string& host =
        fabric != nullptr ? known[item.as_choice(known, "host")] : item.as_string();
    if (contains(hosts, host)) {
      item.fail(fmt::format("host {} is named twice; name it once", in_quotes(host)));
    }
    hosts.push_back(host);
  }
  if (hosts.empty()) {
    list.fail("the list of hosts is empty; name some, or remove it to use them all");
  }
  return hosts;
}

void check_fits_lab(const Workload& workload, const Table& table, const Fabric& fabric) {
  const auto ranks =
      static_cast<std::uint64_t>(std::ranges::count_if(fabric.host_ports, [&](const auto& port) {
        return port.plane == 0 &&
               (workload.hosts.empty() || contains(workload.hosts, port.port.node));
      }));
  if (ranks < 2) {
    fail_at(
        table.place_of("hosts"),
        fmt::format("a collective needs at least 2 ranks, and this one has {}; give it more hosts",
                    ranks));
  }
  const Bytes needed{buffers_per_rank * ranks * workload.size.count};
  if (needed >= lab_memory) {
    table.at("size").fail(fmt::format(
        "{} ranks would need {} of buffers, and a lab holds less than {}; use a size under {} (a "
        "few MiB behave in a lab as gigabytes do on hardware)",
        ranks, to_string(needed), to_string(lab_memory),
        to_string(Bytes{lab_memory.count / buffers_per_rank / ranks})));
  }
  const Bytes one_each{element_size.count * ranks};
  if (contains({"all_to_all", "all_gather", "reduce_scatter"}, workload.collective) &&
      workload.size < one_each) {
    table.at("size").fail(fmt::format("{} divides its size among {} ranks; use at least {}",
                                      workload.collective, ranks, to_string(one_each)));
  }
}

}  // namespace

Workload read_workload(const Value& value, const Testbed& testbed) {
  const Table table(value, "a workload");
  table.allow({"name", "collective", "size", "iterations", "qps", "placement", "hosts",
               "traffic_class", "gid_index", "timeout", "retry_count"},
              {"algorithm", "channels", "pxn", "split", "failover", "transport", "job"});
  const Names collectives{"all_reduce", "all_to_all", "all_gather", "reduce_scatter",
                          "broadcast",  "reduce",     "send_recv",  "incast"};
  Workload workload;
  workload.collective = collectives[table.at("collective").as_choice(collectives, "collective")];
  const Value* name = table.find("name");
  workload.name = name != nullptr ? read_label(*name) : workload.collective;
  workload.size = table.at("size").as_bytes(element_size, max_size);
  table.read_int("iterations", workload.iterations, 1, max_iterations);
  table.read_int("qps", workload.qps, 1, max_qps);
  table.read_int("traffic_class", workload.traffic_class, 0, UINT8_MAX);
  table.read_int("gid_index", workload.gid_index, 0, UINT8_MAX);
  table.read_int("timeout", workload.timeout, 1, max_verbs_timeout);
  // Soft-RoCE takes a count of 7 to mean for ever.
  table.read_int("retry_count", workload.retry_count, 0, testbed.on_hardware ? 7 : 6);
  if (const Value* placement = table.find("placement")) {
    workload.placement =
        static_cast<Placement>(placement->as_choice({"packed", "scattered"}, "placement"));
  }
  if (const Value* hosts = table.find("hosts")) {
    workload.hosts = read_hosts(*hosts, testbed.fabric);
  }
  if (!testbed.on_hardware) {
    check_fits_lab(workload, table, *testbed.fabric);
  }
  return workload;
}

}  // namespace railyard
