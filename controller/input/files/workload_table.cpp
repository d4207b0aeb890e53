#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"
#include "controller/input/files/job_file.hpp"
#include "controller/input/files/scenario_tables.hpp"
#include "controller/model/fabric/clos.hpp"

namespace railyard {
namespace {

using traffic::Collective;

constexpr int max_iterations = 10'000;
constexpr int max_qps = 128;
constexpr int max_verbs_timeout = 31;
constexpr Bytes max_size = 256_GiB;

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

std::vector<int> read_rails(const Value& list, const Fabric* fabric) {
  const int last =
      fabric != nullptr ? std::ranges::max(fabric->host_ports, {}, &HostPort::rail).rail : max_gpus;
  std::vector<int> rails;
  for (const Value& item : list.as_list()) {
    rails.push_back(item.as_int(0, last));
    if (std::ranges::count(rails, rails.back()) > 1) {
      item.fail(fmt::format("rail {} is named twice; name it once", rails.back()));
    }
  }
  if (rails.empty()) {
    list.fail("the list of rails is empty; name some, or remove it to use them all");
  }
  return rails;
}

std::string choose(const Value& value, const Names& names, std::string_view what) {
  return names[value.as_choice(names, what)];
}

void read_collective(const Table& table, traffic::Call& call) {
  const std::string name = choose(table.at("collective"),
                                  {"all_reduce", "all_to_all", "all_gather", "reduce_scatter",
                                   "broadcast", "reduce", "send_recv", "incast"},
                                  "collective");
  call.collective = traffic::parse_collective(name);
  const auto applying = [&](const char* key, bool applies, const char* users) {
    if (!applies) {
      table.forbid({key}, fmt::format("is only for {}; remove it for {}", users, name));
    }
    return table.find(key);
  };
  applying("scale", false, "a job or a replay");
  if (const Value* type = table.find("type")) {
    call.type = read_data_type(*type);
  }
  call.size = table.at("size").as_bytes({element_bytes(call.type)}, max_size);
  if (const Value* op =
          applying("op", reduces(call.collective), "all_reduce, reduce_scatter and reduce")) {
    call.op =
        traffic::parse_reduce_op(choose(*op, {"sum", "prod", "max", "min", "avg"}, "operation"));
  }
  if (const Value* root =
          applying("root", has_root(call.collective), "broadcast, reduce and incast")) {
    call.root = root->as_int(0, UINT16_MAX);
  }
  if (const Value* skew =
          applying("skew", call.collective == Collective::all_to_all, "all_to_all")) {
    call.skew = read_skew(*skew);
  }
  if (const Value* algorithm = table.find("algorithm")) {
    call.algorithm =
        traffic::parse_algorithm(choose(*algorithm, {"ring", "tree", "hierarchical"}, "algorithm"));
    if (call.algorithm != traffic::Algorithm::ring && call.collective != Collective::all_reduce) {
      algorithm->fail(fmt::format("algorithm \"{}\" is only for all_reduce; remove it for {}",
                                  to_string(call.algorithm), name));
    }
  }
}

FailoverMode read_failover(const Value& value) {
  if (lower(value.text) == "adaptive") {
    return FailoverMode::adaptive;
  }
  if (!contains({"true", "false", "on", "off"}, lower(value.text))) {
    value.fail(R"("failover" must be true, false or "adaptive")");
  }
  return contains({"true", "on"}, lower(value.text)) ? FailoverMode::on : FailoverMode::off;
}

void read_transport(const Table& table, const RunTarget& target, Workload& workload) {
  table.read_int("qps", workload.qps, 1, max_qps);
  table.read_bool("split", workload.split);
  table.read_int("traffic_class", workload.traffic_class, 0, UINT8_MAX);
  table.read_int("gid_index", workload.gid_index, 0, UINT8_MAX);
  table.read_int("timeout", workload.timeout, 1, max_verbs_timeout);
  // Soft-RoCE takes a count of 7 to mean for ever.
  table.read_int("retry_count", workload.retry_count, 0, target.on_hardware ? 7 : 6);
  if (const Value* failover = table.find("failover")) {
    workload.failover = read_failover(*failover);
  }
  if (const Value* transport = table.find("transport")) {
    workload.tcp = choose(*transport, {"verbs", "tcp"}, "transport") == "tcp";
  }
  if (workload.tcp) {
    constexpr auto reason = R"(is only for transport = "verbs"; remove it, or the transport)";
    table.forbid({"split", "gid_index", "timeout", "retry_count"}, reason);
    table.forbid(workload.failover == FailoverMode::off ? Names{} : Names{"failover"}, reason);
  }
}

void read_placement(const Table& table, const Fabric* fabric, Workload& workload) {
  if (const Value* placement = table.find("placement")) {
    workload.placement =
        static_cast<Placement>(placement->as_choice({"packed", "scattered"}, "placement"));
  }
  if (const Value* hosts = table.find("hosts")) {
    workload.hosts = read_hosts(*hosts, fabric);
  }
  if (const Value* rails = table.find("rails")) {
    workload.rails = read_rails(*rails, fabric);
  }
}

}  // namespace

Workload read_workload(const Value& value, const RunTarget& target,
                       const std::vector<Workload>& earlier) {
  const Table table(value, "a workload");
  Names keys{"name", "collective", "size", "iterations", "qps", "placement", "hosts", "rails"};
  keys.insert(keys.end(), {"type", "op", "root", "algorithm", "skew", "job", "replay", "scale"});
  keys.insert(keys.end(), {"seed", "reference", "channels", "pxn", "transport", "split"});
  keys.insert(keys.end(), {"failover", "traffic_class", "gid_index", "timeout", "retry_count"});
  table.allow(keys);
  Workload workload;
  if (table.find("job") != nullptr || table.find("replay") != nullptr) {
    read_script(table, target, workload);
  } else {
    read_collective(table, workload.call);
    workload.name = collective_name(workload);
  }
  if (const Value* name = table.find("name")) {
    workload.name = read_label(*name);
  }
  table.read_int("iterations", workload.iterations, 1, max_iterations);
  const Value* seed = table.find("seed");
  workload.call.seed =
      seed != nullptr ? static_cast<std::uint64_t>(seed->as_int64(0)) : target.seed;
  table.read_int("channels", workload.call.channels, 1, traffic::max_channels);
  table.read_bool("pxn", workload.call.pxn);
  if (earlier.empty()) {
    table.forbid({"reference"}, "names an earlier workload of a scenario, and there is none");
  } else if (const Value* reference = table.find("reference")) {
    workload.reference = choose(*reference, names_of(earlier), "earlier workload");
  }
  read_transport(table, target, workload);
  read_placement(table, target.fabric, workload);
  check_workload(workload, table, target);
  return workload;
}

}  // namespace railyard
