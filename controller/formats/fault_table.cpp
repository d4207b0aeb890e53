#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"
#include "controller/formats/fabric_file.hpp"
#include "controller/formats/scenario_tables.hpp"
#include "controller/formats/shell_syntax.hpp"

namespace railyard {
namespace {

constexpr double min_rate_factor = 0.001;
constexpr Seconds max_lab_time{86'400};

FaultKind read_kind(const Value& value, const RunTarget& target) {
  const Names unsupported{"corrupt", "blackhole",  "flap",      "mtu", "switch_down",
                          "config",  "background", "straggler", "qos", "pause_storm"};
  Names kinds;
  for (int kind = 0; kind <= static_cast<int>(FaultKind::command); ++kind) {
    kinds.push_back(to_string(static_cast<FaultKind>(kind)));
  }
  if (contains(unsupported, lower(value.as_string()))) {
    value.fail(fmt::format("fault \"{}\" is not supported by this version; choose from {}",
                           value.text, join(kinds, ", ")));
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
  return kind;
}

Names keys_of(FaultKind kind) {
  switch (kind) {
    case FaultKind::rate:
      return {"link", "factor", "direction"};
    case FaultKind::loss:
      return {"link", "percent", "direction"};
    case FaultKind::delay:
      return {"link", "time", "jitter", "direction"};
    case FaultKind::down:
      return {"link", "direction"};
    case FaultKind::swap:
      return {"links"};
    case FaultKind::plane_down:
      return {"plane"};
    case FaultKind::command:
      return {"apply", "heal"};
  }
  return {};
}

Port read_port(const Value& value, const Fabric& fabric) {
  const std::string given(trim(value.as_string()));
  std::vector<Port> matches;
  Names all;
  Names on_node;
  for (const auto& cable : fabric.cables) {
    for (const Port& end : {cable.a, cable.b}) {
      all.push_back(to_string(end));
      if (all.back() == given) {
        return end;
      }
      if (lower(all.back()) == lower(given)) {
        matches.push_back(end);
      }
      if (lower(end.node) == lower(given.substr(0, given.find(':')))) {
        on_node.push_back(all.back());
      }
    }
  }
  if (matches.size() == 1) {
    return matches.front();
  }
  const Names hosts = host_names(fabric);
  const std::string extent = on_node.empty() && fabric.generated
                                 ? fmt::format(": fabric \"{}\" has hosts {} to {}", fabric.name,
                                               hosts.front(), hosts.back())
                                 : "";
  value.fail(fmt::format("no cable at {}{}; {}", in_quotes(given), extent,
                         suggest(given, on_node.empty() ? all : on_node)));
}

std::vector<Port> read_swapped_ports(const Value& value, const Fabric& fabric) {
  const auto items = value.as_list();
  if (items.size() != 2) {
    value.fail(fmt::format("a swap takes two ports, not {}; name the two that exchange cables",
                           items.size()));
  }
  std::vector ports{read_port(items[0], fabric), read_port(items[1], fabric)};
  if (find_cable(fabric.cables, ports[0]) == find_cable(fabric.cables, ports[1])) {
    value.fail("both ports are on the same cable; name ports of two cables");
  }
  return ports;
}

int read_plane(const Value& value, const Fabric& fabric) {
  Names planes;
  for (int plane = 0; plane < plane_count(fabric); ++plane) {
    planes.push_back(plane_name(plane));
  }
  if (value.type == Value::Type::integer) {
    value.fail("planes are named by letters; write plane = \"a\" for the first");
  }
  return static_cast<int>(value.as_choice(planes, "plane"));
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

void read_effect(const Table& table, const RunTarget& target, Fault& fault) {
  switch (fault.kind) {
    case FaultKind::rate:
      fault.factor = table.at("factor").as_number(min_rate_factor, 1);
      break;
    case FaultKind::loss:
      fault.percent = table.at("percent").as_number(0, 100);
      break;
    case FaultKind::delay:
      read_delay(table, target.fabric->dilation, fault);
      break;
    case FaultKind::down:
      if (fault.direction != Direction::both) {
        table.at("direction")
            .fail(
                "a cable loses its carrier at both ends; for one direction, use kind = \"loss\" "
                "with percent = 100");
      }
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
