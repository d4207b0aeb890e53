#include "controller/cli/gate_arguments.hpp"

#include "common/text.hpp"
#include "controller/input/document/document.hpp"
#include "controller/input/files/digest_file.hpp"
#include "controller/input/files/gate.hpp"
#include "controller/input/files/result_file.hpp"
#include "controller/system/progress.hpp"

namespace railyard {
namespace {

constexpr const char* default_tolerance = "5%";

/// Returns the tolerance as a share. The % sign is required, as 0.05 could mean either 5% or 0.05%.
double read_tolerance(std::string_view given) {
  constexpr double most_percent = 1000;
  std::string_view number = trim(given);
  if (number.ends_with('%')) {
    number.remove_suffix(1);
  } else if (number != "0") {
    throw InputError("--tolerance: {} is not a percentage; write one such as 5%", in_quotes(given));
  }
  const Value percent{.type = Value::Type::word,
                      .place = {"--tolerance"},
                      .text = std::string(trim(number)),
                      .key = "percent"};
  return percent.as_number(0, most_percent) / 100;
}

}  // namespace

void GateArguments::add_gates(Scenario& scenario, const Fabric* fabric) const {
  if (each_switch && fabric == nullptr) {
    throw InputError("--each-switch takes emulated switches down: leave it out with --on hardware");
  }
  if (each_switch && add_switch_cases(scenario, *fabric) == 0) {
    show_warning("--each-switch adds no case, as every switch of this fabric has hosts");
  }
  for (const std::string& words : expect) {
    add_gate(scenario, words);
  }
}

std::optional<Baseline> GateArguments::read_baseline(const Result& start, const Scenario& scenario,
                                                     const std::filesystem::path& output) const {
  if (baseline.empty()) {
    if (tolerance || allow_unmatched) {
      throw InputError(
          "--tolerance and --allow-unmatched are about an earlier result: add --baseline FILE");
    }
    return std::nullopt;
  }
  if (baseline.size() > 1 || baseline.front().empty()) {
    throw InputError("--baseline takes one path: give a result.json, or its folder");
  }
  const double share = read_tolerance(tolerance ? tolerance.text : default_tolerance);
  const std::filesystem::path file = result_file_at(baseline.front());
  return Baseline({file, share, allow_unmatched}, read_baseline_file(file, output), start,
                  scenario);
}

}  // namespace railyard
