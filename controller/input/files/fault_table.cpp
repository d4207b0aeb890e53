#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"
#include "controller/input/document/shell_syntax.hpp"
#include "controller/input/files/fabric_file.hpp"
#include "controller/input/files/fabric_places.hpp"
#include "controller/input/files/scenario_tables.hpp"
#include "controller/input/qos/qos_file.hpp"

namespace railyard {
namespace {

constexpr double min_rate_factor = 0.001;
constexpr Seconds max_lab_time{86'400};
constexpr Seconds min_period{0.1};

FaultKind read_kind(const Value& value, const RunTarget& target) {
  Names kinds;
  for (int kind = 0; kind <= static_cast<int>(FaultKind::command); ++kind) {
    kinds.push_back(to_string(static_cast<FaultKind>(kind)));
  }
  const auto kind = static_cast<FaultKind>(value.as_choice(kinds, "fault"));
  if (target.on_hardware && kind != FaultKind::command) {
    value.fail(
        fmt::format("a \"{}\" fault needs a lab; on hardware, use kind = \"command\" with "
                    "your own apply and heal",
                    to_string(kind)));
  }
  if (!target.on_hardware && kind == FaultKind::command) {
    value.fail(
        "a \"command\" fault is for real machines; run with --on hardware, or use another kind");
  }
  if ((kind == FaultKind::qos || kind == FaultKind::pause_storm) && !target.fabric->qos) {
    value.fail(fmt::format(
        "a \"{}\" fault needs ports that know priorities; give the fabric a qos profile",
        to_string(kind)));
  }
  return kind;
}

Names keys_of(FaultKind kind) {
  switch (kind) {
    case FaultKind::rate:
      return {"link", "factor", "direction"};
    case FaultKind::loss:
    case FaultKind::corrupt:
      return {"link", "percent", "direction"};
    case FaultKind::delay:
      return {"link", "time", "jitter", "direction"};
    case FaultKind::down:
    case FaultKind::blackhole:
      return {"link", "direction"};
    case FaultKind::flap:
      return {"link", "period", "direction"};
    case FaultKind::mtu:
      return {"link", "bytes", "direction"};
    case FaultKind::switch_down:
      return {"node"};
    case FaultKind::config:
      return {"node", "vtysh"};
    case FaultKind::ecmp:
      return {"node", "hash", "seed"};
    case FaultKind::background:
      return {"from", "to", "size", "period"};
    case FaultKind::straggler:
      return {"rank", "time"};
    case FaultKind::qos:
      return {"node", "profile"};
    case FaultKind::pause_storm:
      return {"link"};
    case FaultKind::swap:
      return {"links"};
    case FaultKind::plane_down:
      return {"plane"};
    case FaultKind::command:
      return {"apply", "heal"};
  }
  return {};
}

Names read_command(const Value& value) {
  Names words;
  if (value.type == Value::Type::list) {
    for (const Value& word : value.items) {
      words.push_back(word.as_string());
    }
  } else {
    words = split_command(value.as_string(), value.place);
    for (const char* syntax : {"|", "||", "&&", ";", "&", ">", ">>", "<"}) {
      if (contains(words, syntax)) {
        value.fail(
            fmt::format("no shell runs this command, so \"{}\" would be an argument; write "
                        "a list of words, such as [\"sh\", \"-c\", \"...\"]",
                        syntax));
      }
    }
  }
  if (words.empty() || words.front().empty()) {
    value.fail("the command is empty; give a program and its arguments");
  }
  return words;
}

void read_delay(const Table& table, double dilation, Fault& fault) {
  fault.time = read_fabric_time(table.at("time"), dilation);
  if (fault.time == Seconds{}) {
    table.at("time").fail("a delay of zero changes nothing; give a time such as \"2us\"");
  }
  if (const Value* jitter = table.find("jitter")) {
    fault.jitter = read_fabric_time(*jitter, dilation);
    if (fault.jitter > fault.time) {
      jitter->fail("the jitter exceeds the delay, which cannot be negative; lower it");
    }
  }
}

Seconds read_period(const Table& table) {
  const Seconds period = table.at("period").as_time(max_lab_time);
  if (period < min_period) {
    table.at("period").fail(fmt::format(
        "a period is lab time, and at least {}; give one such as \"2s\"", to_string(min_period)));
  }
  return period;
}

Bytes read_mtu(const Value& value, const Cable& cable) {
  const Bytes mtu = value.as_bytes({min_mtu}, {max_mtu});
  if (mtu.count >= static_cast<std::uint64_t>(cable.mtu)) {
    value.fail(fmt::format(
        "the cable's MTU is {}, so this would restrict nothing; give a smaller one", cable.mtu));
  }
  return mtu;
}

void read_config(const Table& table, const Fabric& fabric, Fault& fault) {
  fault.node =
      (fabric.generated && fabric.host_routing == HostRouting::fixed ? read_switch : read_node)(
          table.at("node"), fabric);
  const Value& given = table.at("vtysh");
  for (const Value& item :
       given.type == Value::Type::string ? std::vector{given} : given.as_list()) {
    for (const auto& line : split(item.as_string(), '\n')) {
      if (!trim(line).empty()) {
        fault.vtysh.emplace_back(trim(line));
      }
    }
  }
  if (fault.vtysh.empty()) {
    given.fail(
        R"(there is no line of configuration; give some, such as ["router bgp", "bgp shutdown"])");
  }
}

void read_hashing(const Table& table, const Fabric& fabric, Fault& fault) {
  if (const Value* node = table.find("node")) {
    fault.node = read_switch(*node, fabric);
  }
  if (const Value* hash = table.find("hash")) {
    fault.hash_ignores_ports = hash->as_choice({"addresses"}, "hash") == 0;
  }
  table.read_int("seed", fault.hash_seed, 1, INT32_MAX);
  if (!fault.hash_ignores_ports && !fault.hash_seed) {
    fail_at(table.place_of("kind"),
            R"(the fault changes nothing; add hash = "addresses", or a seed)");
  }
}

void read_background(const Table& table, const Fabric& fabric, Fault& fault) {
  const int plane = read_host_port(table.at("to"), fabric, 0).plane;
  const HostPort& from = read_host_port(table.at("from"), fabric, plane);
  const HostPort& to = read_host_port(table.at("to"), fabric, from.plane);
  if (from.plane != to.plane || from.port.node == to.port.node) {
    table.at("to").fail(
        "background traffic crosses one plane between two hosts; name another host, or its port in "
        "the same plane");
  }
  fault.from = from.port;
  fault.to = to.port;
  fault.size = table.at("size").as_bytes(1_KiB, 1_GiB);
  fault.period = read_period(table);
}

void read_effect(const Table& table, const RunTarget& target, Fault& fault) {
  switch (fault.kind) {
    case FaultKind::rate:
      fault.factor = table.at("factor").as_number(min_rate_factor, 1);
      break;
    case FaultKind::loss:
    case FaultKind::corrupt:
      fault.percent = table.at("percent").as_number(0, 100);
      break;
    case FaultKind::delay:
      read_delay(table, target.fabric->dilation, fault);
      break;
    case FaultKind::straggler:
      fault.rank = table.at("rank").as_int(0, max_gpus - 1);
      read_delay(table, target.fabric->dilation, fault);
      break;
    case FaultKind::down:
    case FaultKind::flap:
      fault.period = fault.kind == FaultKind::flap ? read_period(table) : Seconds{};
      if (fault.direction != Direction::both) {
        table.at("direction")
            .fail(
                "a cable loses its carrier at both ends; for one direction, use kind = "
                "\"blackhole\"");
      }
      break;
    case FaultKind::blackhole:
    case FaultKind::pause_storm:
      break;
    case FaultKind::mtu:
      fault.size = read_mtu(table.at("bytes"), *find_cable(target.fabric->cables, fault.links[0]));
      break;
    case FaultKind::switch_down:
      fault.node = read_switch(table.at("node"), *target.fabric);
      break;
    case FaultKind::config:
      read_config(table, *target.fabric, fault);
      break;
    case FaultKind::ecmp:
      read_hashing(table, *target.fabric, fault);
      break;
    case FaultKind::background:
      read_background(table, *target.fabric, fault);
      break;
    case FaultKind::qos:
      fault.node = read_node(table.at("node"), *target.fabric);
      fault.profile = read_qos_profile(table.at("profile"), target.folder);
      break;
    case FaultKind::swap:
      fault.links = read_swapped_ports(table.at("links"), *target.fabric);
      break;
    case FaultKind::plane_down:
      fault.plane = read_plane(table.at("plane"), *target.fabric);
      break;
    case FaultKind::command:
      fault.apply = read_command(table.at("apply"));
      fault.heal = read_command(table.at("heal"));
      break;
  }
}

void read_timing(const Table& table, Fault& fault) {
  constexpr int most = 1'000'000;
  table.read_int("at_iteration", fault.at_iteration, 1, most);
  table.read_int("for_iterations", fault.for_iterations, 1, most);
  if (const Value* at = table.find("at")) {
    fault.at = at->as_time(max_lab_time);
  }
  if (const Value* duration = table.find("duration")) {
    fault.duration = duration->as_time(max_lab_time);
    if (fault.duration == Seconds{}) {
      duration->fail("a fault that lasts no time changes nothing; give a time such as \"2s\"");
    }
  }
  if ((fault.at_iteration || fault.for_iterations) && (fault.at || fault.duration)) {
    fail_at(table.place_of(fault.at ? "at" : "duration"),
            "the fault is timed both by iterations and by the clock; use either at_iteration and "
            "for_iterations, or at and duration");
  }
}

}  // namespace

Fault read_fault(const Value& value, const RunTarget& target) {
  const Names timing{"kind", "at_iteration", "for_iterations", "at", "duration"};
  const Table untyped(value, "a fault");
  Fault fault{.kind = read_kind(untyped.at("kind"), target)};
  const Table table(value, fmt::format("a \"{}\" fault", to_string(fault.kind)));
  Names keys = keys_of(fault.kind);
  keys.insert(keys.end(), timing.begin(), timing.end());
  table.allow(keys);
  if (contains(keys, "link")) {
    fault.links = {read_port(table.at("link"), *target.fabric)};
  }
  if (const Value* direction = table.find("direction")) {
    fault.direction =
        static_cast<Direction>(direction->as_choice({"both", "tx", "rx"}, "direction"));
  }
  read_effect(table, target, fault);
  read_timing(table, fault);
  return fault;
}

}  // namespace railyard
