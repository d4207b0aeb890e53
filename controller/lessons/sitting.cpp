#include "controller/lessons/sitting.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "controller/lab/launch/lab_record.hpp"
#include "controller/lessons/port_counters.hpp"
#include "controller/report/text/json.hpp"

namespace railyard {
namespace {

fs::path sitting_file(const std::string& lab) { return lab_folder(lab) / "sitting.json"; }

}  // namespace

std::optional<Sitting> read_sitting(const std::string& lab) {
  const auto text = try_read_file(sitting_file(lab));
  if (!text) {
    return std::nullopt;
  }
  try {
    const Json saved = Json::parse(*text);
    Sitting sitting{.lesson = saved.at("lesson"),
                    .hidden = saved.at("hidden"),
                    .revealed = saved.at("revealed"),
                    .attempts = saved.at("attempts")};
    if (!saved.at("seed").is_null()) {
      sitting.seed = saved.at("seed").get<std::int64_t>();
    }
    return sitting;
  } catch (const Json::exception&) {
    throw MachineError(
        fmt::format("{} is damaged: run `railyard down --lab {}`, and start the lab again",
                    sitting_file(lab).string(), lab));
  }
}

void write_sitting(const std::string& lab, const Sitting& sitting) {
  write_file(sitting_file(lab), to_text({{"lesson", sitting.lesson},
                                         {"seed", or_null(sitting.seed)},
                                         {"hidden", sitting.hidden},
                                         {"revealed", sitting.revealed},
                                         {"attempts", sitting.attempts}}));
}

bool hides_fault(const std::string& lab) { return read_sitting(lab).value_or(Sitting{}).hidden; }

void refuse_while_hidden(const std::string& lab, std::string_view reason) {
  if (hides_fault(lab)) {
    throw InputError(fmt::format(
        "lab \"{}\" hides a fault for you to find, and {}: first answer with `railyard "
        "lab check kind=KIND place=PLACE`, or give up with `railyard lab check --reveal`",
        lab, reason));
  }
}

LabStatus visible_status(StandingLab& lab) {
  auto status = ask<LabStatus>(lab, StatusRequest{});
  if (hides_fault(lab.name())) {
    status.faults.clear();  // No other can be injected beside it.
    status.links = by_planned_cable(status.info.fabric, status.links);
  }
  return status;
}

}  // namespace railyard
