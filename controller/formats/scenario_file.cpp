#include "controller/formats/scenario_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"
#include "controller/formats/fabric_file.hpp"
#include "controller/formats/own_fabric.hpp"
#include "controller/formats/scenario_tables.hpp"

namespace railyard {
namespace {

void refuse_lab_keys(const Table& table, std::string_view remedy) {
  for (const char* key : {"hosts", "port_rate", "buffer", "dilation"}) {
    if (const Value* value = table.find(key)) {
      fail_at(
          value->key_place,
          fmt::format("a scenario sets \"{}\" only beside a containerlab file; {}", key, remedy));
    }
  }
}

LabOptions read_lab_options(const Table& table) {
  const Value* hosts = table.find("hosts");
  if (hosts == nullptr || hosts->as_list().empty()) {
    fail_at(
        table.place_of("fabric"),
        R"(a containerlab file does not say which nodes are hosts; add hosts = ["PC1", "PC2"])");
  }
  LabOptions options{.hosts_place = to_string(hosts->place)};
  for (const Value& host : hosts->items) {
    options.hosts.push_back(host.as_string());
  }
  if (const Value* rate = table.find("port_rate")) {
    options.port_rate = rate->as_rate();
  }
  if (const Value* buffer = table.find("buffer")) {
    options.buffer = read_buffer(*buffer);
  }
  if (const Value* dilation = table.find("dilation")) {
    options.dilation = read_dilation(*dilation, options.port_rate.value_or(default_port_rate));
  }
  return options;
}

LabSource read_lab(const Table& table, const std::filesystem::path& folder,
                   const ScenarioOptions& scenario_options) {
  const Value& name = table.at("fabric");
  const auto file = folder / name.as_string();
  if (std::error_code error; !std::filesystem::is_regular_file(file, error)) {
    Names beside;
    for (const auto& entry : std::filesystem::directory_iterator(file.parent_path() / ".", error)) {
      if (entry.path().extension() == ".toml" || is_containerlab_file(entry)) {
        beside.push_back(entry.path().filename());
      }
    }
    std::ranges::sort(beside);
    const std::string nearest = nearest_name(file.filename().string(), beside);
    name.fail(fmt::format(
        "there is no file {}; the path is relative to the scenario{}", in_quotes(file.string()),
        nearest.empty() ? "" : ", and the nearest name is " + in_quotes(nearest)));
  }
  LabOptions options;
  if (is_containerlab_file(file)) {
    options = read_lab_options(table);
  } else {
    refuse_lab_keys(table, "set it in the fabric file");
  }
  options.frr_configs = scenario_options.frr_configs;
  return load_lab(file, options);
}

template <typename Named>
Names names_of(const std::vector<Named>& items) {
  Names names;
  for (const auto& item : items) {
    names.push_back(item.name);
  }
  return names;
}

void refuse_repeat(const Value& name, const Names& taken, std::string_view what) {
  if (std::ranges::count(taken, lower(name.as_string()), lower) > 0) {
    name.fail(
        fmt::format("there is already a {} named {}; rename one", what, in_quotes(name.text)));
  }
}

std::vector<Workload> read_workloads(const Table& table, const Testbed& testbed) {
  std::vector<Workload> workloads;
  for (const Value& value : tables_of(table.find("workload"))) {
    Workload workload = read_workload(value, testbed);
    refuse_repeat(Table(value, "a workload").at("name"), names_of(workloads), "workload");
    workloads.push_back(std::move(workload));
  }
  if (workloads.empty()) {
    fail_at(table.place_of("workload"),
            "the scenario runs nothing; add a [[workload]] with name, collective and size");
  }
  return workloads;
}

Case read_baseline(const Value* value, const std::vector<Workload>& workloads) {
  Case baseline{.name = "baseline", .workloads = names_of(workloads)};
  if (value != nullptr) {
    const Table table(*value, "[baseline]");
    table.allow({"expect"});
    baseline.expectations = read_expectations(table.find("expect"), baseline.workloads);
  }
  return baseline;
}

std::vector<Workload> choose_workloads(const Value& list, const std::vector<Workload>& all) {
  std::vector<Workload> chosen;
  for (const Value& item : list.as_list()) {
    const Workload& workload = all[item.as_choice(names_of(all), "workload")];
    if (contains(names_of(chosen), workload.name)) {
      item.fail(fmt::format("workload \"{}\" is named twice; name it once", workload.name));
    }
    chosen.push_back(workload);
  }
  if (chosen.empty()) {
    list.fail("the list of workloads is empty; name some, or remove it to run them all");
  }
  return chosen;
}

Case read_case(const Value& value, const Scenario& scenario, const Testbed& testbed) {
  const Table table(value, "a case");
  table.allow({"name", "faults", "workloads", "expect"});
  Case result{.name = read_label(table.at("name"))};
  if (lower(result.name) == "baseline") {
    table.at("name").fail(
        "the baseline always runs first; rename this case, or put its expect under [baseline]");
  }
  refuse_repeat(table.at("name"), names_of(scenario.cases), "case");
  const Value* list = table.find("workloads");
  const auto workloads =
      list != nullptr ? choose_workloads(*list, scenario.workloads) : scenario.workloads;
  result.workloads = names_of(workloads);
  result.faults = read_faults(table.find("faults"), workloads, testbed);
  result.expectations = read_expectations(table.find("expect"), result.workloads);
  return result;
}

}  // namespace

std::string read_label(const Value& value) {
  constexpr std::size_t longest = 100;
  const std::string& name = value.as_string();
  if (trim(name).empty() || name.size() > longest ||
      std::ranges::any_of(name, [](unsigned char letter) { return letter < ' '; })) {
    value.fail(fmt::format("{} cannot be a name; use 1 to {} characters on one line",
                           in_quotes(name), longest));
  }
  return name;
}

std::vector<Value> tables_of(const Value* value) {
  if (value == nullptr) {
    return {};
  }
  return value->type == Value::Type::list ? value->items : std::vector{*value};
}

LoadedScenario load_scenario(const std::filesystem::path& file, const ScenarioOptions& options) {
  constexpr auto not_a_scenario =
      "this describes a lab, not a scenario; write a scenario whose \"fabric\" key names this file";
  if (is_containerlab_file(file)) {
    fail_at({file}, not_a_scenario);
  }
  const Value document = read_toml(file);
  const Table table(document, "a scenario");
  if (const Value* hosts = table.find("hosts");
      hosts != nullptr && table.find("fabric") == nullptr && hosts->type == Value::Type::integer) {
    hosts->fail(not_a_scenario);
  }
  check_format(table);
  table.allow({"format", "name", "fabric", "seed", "hosts", "port_rate", "buffer", "dilation",
               "workload", "baseline", "case"},
              {"qos"});

  LoadedScenario loaded;
  if (options.on_hardware && options.frr_configs) {
    fail_at({*options.frr_configs}, "no FRR is started on hardware; leave out --frr-configs");
  }
  if (options.on_hardware && table.find("fabric") == nullptr) {
    refuse_lab_keys(table, "remove it");
  } else {
    loaded.lab = read_lab(table, file.parent_path(), options);
  }
  const Testbed testbed{loaded.lab ? &loaded.lab->fabric : nullptr, options.on_hardware};

  Scenario& scenario = loaded.scenario;
  const Value* name = table.find("name");
  scenario.name = name != nullptr ? read_label(*name) : file.stem().string();
  if (const Value* seed = table.find("seed")) {
    scenario.seed = static_cast<std::uint64_t>(seed->as_int64(0));
  }
  scenario.workloads = read_workloads(table, testbed);
  scenario.cases = {read_baseline(table.find("baseline"), scenario.workloads)};
  for (const Value& value : tables_of(table.find("case"))) {
    scenario.cases.push_back(read_case(value, scenario, testbed));
  }
  return loaded;
}

Fault parse_fault(const std::string& kind, const std::vector<std::string>& words,
                  const Fabric& fabric) {
  Names all{"kind=" + kind};
  all.insert(all.end(), words.begin(), words.end());
  return read_fault(parse_words(all, "command line"), {&fabric});
}

Workload parse_workload(const std::vector<std::string>& words, const Fabric& fabric) {
  return read_workload(parse_words(words, "command line"), {&fabric});
}

}  // namespace railyard
