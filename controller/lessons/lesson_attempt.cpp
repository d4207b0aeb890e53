#include "controller/lessons/lesson_attempt.hpp"

#include <nlohmann/json.hpp>

#include "controller/experiment/port_counters.hpp"
#include "controller/lab/launch/lab_record.hpp"
#include "controller/report/text/json.hpp"

namespace railyard {
namespace {

fs::path attempt_file(const std::string& lab) { return lab_folder(lab) / "sitting.json"; }

}  // namespace

std::optional<LessonAttempt> read_attempt(const std::string& lab) {
  const auto text = try_read_file(attempt_file(lab));
  if (!text) {
    return std::nullopt;
  }
  try {
    const Json saved = Json::parse(*text);
    LessonAttempt attempt{.lesson = saved.at("lesson"),
                          .hidden = saved.at("hidden"),
                          .revealed = saved.at("revealed"),
                          .answers_given = saved.at("attempts")};
    if (!saved.at("seed").is_null()) {
      attempt.seed = saved.at("seed").get<std::int64_t>();
    }
    return attempt;
  } catch (const Json::exception&) {
    throw MachineError("{} is damaged: run `railyard down --lab {}`, and start the lab again",
                       attempt_file(lab).string(), lab);
  }
}

void write_attempt(const std::string& lab, const LessonAttempt& attempt) {
  write_file(attempt_file(lab), to_text({{"lesson", attempt.lesson},
                                         {"seed", or_null(attempt.seed)},
                                         {"hidden", attempt.hidden},
                                         {"revealed", attempt.revealed},
                                         {"attempts", attempt.answers_given}}));
}

bool hides_fault(const std::string& lab) {
  return read_attempt(lab).value_or(LessonAttempt{}).hidden;
}

void refuse_while_hidden(const std::string& lab, std::string_view reason) {
  if (hides_fault(lab)) {
    throw InputError(
        "lab \"{}\" hides a fault for you to find, and {}: first answer with `railyard "
        "lab check kind=KIND place=PLACE`, or give up with `railyard lab check --reveal`",
        lab, reason);
  }
}

LabStatus visible_status(StandingLab& lab) {
  auto status = ask<LabStatus>(lab, StatusRequest{});
  if (hides_fault(lab.name())) {
    status.faults.clear();  // The hidden fault is the only one, as `inject` is refused.
    status.links = by_planned_cable(status.info.fabric, status.links);
  }
  return status;
}

}  // namespace railyard
