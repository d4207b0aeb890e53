#include "controller/input/files/result_file.hpp"

#include <cmath>
#include <set>

#include "common/text.hpp"
#include "controller/input/document/input_file.hpp"
#include "controller/input/files/stored_fault.hpp"

namespace railyard {
namespace {

class JsonReader : public Storage {
 public:
  explicit JsonReader(const JsonInput& document) : Storage(true), path_{{document}} {}

  void enter(Step step) override {
    const auto* const index = std::get_if<std::size_t>(&step);
    require(index == nullptr || *index < path_.back().items.size(), "a longer list");
    path_.push_back({index != nullptr ? path_.back().items[*index] : here()[std::get<0>(step)]});
  }
  void leave() override { path_.pop_back(); }
  void leaf(Leaf value) override {
    std::visit([&](auto* pointer) { read(*pointer); }, value);
  }
  bool has_value(bool /*to_write*/) override { return static_cast<bool>(here()); }
  std::size_t list_size(std::size_t /*to_write*/) override {
    return (path_.back().items = here().items()).size();
  }
  void require(bool condition, std::string_view expected) override {
    if (!condition) {
      here().expected(expected);
    }
  }

 private:
  struct Level {
    JsonInput value;
    std::vector<JsonInput> items;  ///< The items of a list, once list_size() has been called.
  };

  [[nodiscard]] const JsonInput& here() const { return path_.back().value; }
  void read(bool& flag) { flag = here().truth(); }
  void read(int& number) { number = here().integer(); }
  void read(std::uint64_t& count) { count = here().count(); }
  void read(std::string& text) { text = here().text(); }
  void read(Fault& fault) { fault = read_stored_fault(here()); }
  /// Within these limits, the ratios and the axes that reports work out stay finite.
  void read(double& number) {
    number = here().number();
    require(number == 0 || (std::abs(number) > 1e-60 && std::abs(number) < 1e30),
            "a number of an ordinary size");
  }

  std::vector<Level> path_;
};

/// Checks that ports are in the fabric's plan, because drawings look every port up there.
class PlanCheck {
 public:
  PlanCheck(const Fabric& plan, std::string file) : file_(std::move(file)) {
    std::set<std::string> nodes;
    for (const Node& node : plan.nodes) {
      nodes.insert(node.name);
    }
    for (const Cable& cable : plan.cables) {
      for (const Port& end : {cable.a, cable.b}) {
        require(nodes.contains(end.node), "fabric_plan.cables", end, "is on no node of the plan");
        require(ports_.insert(end).second, "fabric_plan.cables", end, "has two cables");
      }
    }
    for (const HostPort& host : plan.host_ports) {
      check("fabric_plan.host_ports", host.port);
      require(host.plane >= 0 && host.plane <= 'z' - 'a', "fabric_plan.host_ports", host.port,
              "has no valid plane");
    }
  }

  void check(const std::string& place, const Port& port) const {
    require(ports_.contains(port), place, port, "has no cable in fabric_plan");
  }

 private:
  void require(bool condition, std::string_view place, const Port& port, const char* cause) const {
    if (!condition) {
      fail_at({file_}, "in {}, the port {} {}; use the file as it was written", place,
              in_quotes(to_string(port)), cause);
    }
  }

  std::string file_;
  std::set<Port> ports_;
};

void check_consistent(const Result& result, const std::string& file) {
  if (!result.plan) {
    return;
  }
  const PlanCheck plan(*result.plan, file);
  for (const CaseResult& outcome : result.cases) {
    const std::string place = "the case " + in_quotes(outcome.name);
    for (const FaultResult& entry : outcome.faults) {
      for (const Port& port : entry.fault.links) {
        plan.check(place, port);
      }
    }
    for (const WorkloadResult& workload : outcome.workloads) {
      for (const LinkCounters& link : workload.links) {
        plan.check(place, link.from);
        plan.check(place, link.to);
      }
    }
  }
}

}  // namespace

std::filesystem::path result_file_at(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored) ? path / "result.json" : path;
}

void check_is_result(const JsonInput& document, const std::string& file,
                     std::string_view otherwise) {
  const JsonInput format = document["format"];
  if (format && format.integer() != result_format) {
    fail_at({file},
            "the result has format {}, and this Railyard reads format {}; use the "
            "release that wrote it",
            format.integer(), result_format);
  }
  if (!document.has("cases") || !document.has("environment")) {
    fail_at({file}, otherwise);
  }
}

JsonInput parse_result_file(const std::string& file, std::string_view otherwise) {
  const std::string text = read_text(file, 256_MiB);
  if (!trim(text).starts_with('{')) {
    fail_at({file}, otherwise);
  }
  JsonInput document = JsonInput::parse(text, file);
  check_is_result(document, file, otherwise);
  return document;
}

void read_stored(const JsonInput& document, const std::function<void(Storage&)>& store_value) {
  JsonReader reader(document);
  store_value(reader);
}

Result read_result(const std::string& file) {
  Result result;
  read_stored(parse_result_file(
                  file, "this is no result of `railyard run`; give a result.json, or its folder"),
              [&](Storage& at) { store(at, result); });
  // The first release counted links only for a whole case. If the case's workloads all ran at the
  // same time, those are also each workload's counts.
  for (CaseResult& outcome : result.cases) {
    for (WorkloadResult& workload : outcome.workloads) {
      if (!result.plan && (outcome.together || outcome.workloads.size() == 1)) {
        workload.links = outcome.links;
      }
    }
  }
  check_consistent(result, file);
  return result;
}

}  // namespace railyard
