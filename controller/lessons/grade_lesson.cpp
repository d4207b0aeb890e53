#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "controller/lab/launch/lab_record.hpp"
#include "controller/lessons/checks.hpp"
#include "controller/lessons/lesson_actions.hpp"
#include "controller/report/text/columns.hpp"
#include "controller/report/text/json.hpp"

namespace railyard {
namespace {

/// Returns the name of the running lab to check. Only labs that were started for the wanted lesson
/// count.
std::string choose_lesson_lab(const GradeRequest& request, const std::vector<Lesson>& lessons) {
  const int wanted = request.lesson.empty() ? 0 : find_lesson(lessons, request.lesson).number;
  Names names = request.lab.empty() ? recorded_labs() : Names{choose_lab(request.lab)};
  std::erase_if(names, [&](const std::string& name) {
    const auto attempt = read_attempt(name);
    return !attempt || (wanted != 0 && attempt->lesson != wanted);
  });
  if (names.empty()) {
    throw InputError(wanted == 0
                         ? "no teaching lab is up: start one with `railyard lab start N`"
                         : fmt::format("lab {0} is not up: run `railyard lab start {0}`", wanted));
  }
  return names.size() == 1 ? names.front() : choose_lab("");
}

Printout grade_printout(const Lesson& lesson, const LessonAttempt& attempt,
                        const GradedLab& graded) {
  std::vector<Row> rows;
  Json steps = Json::array();
  for (const CheckStep& step : graded.steps()) {
    rows.push_back({step.passed ? "ok" : "FAIL", step.name + ": " + step.seen});
    if (!step.passed) {
      rows.push_back({"", "hint: " + step.hint});
    }
    steps.push_back({{"name", step.name},
                     {"passed", step.passed},
                     {"seen", step.seen},
                     {"hint", step.passed ? Json() : Json(step.hint)}});
  }
  return {fmt::format("{}\nLab {} is {}{}.\n", align_columns(rows, "<<"), lesson.number,
                      graded.passed() ? "done" : "not done yet",
                      attempt.seed ? fmt::format(" (seed {}, attempts: {})", *attempt.seed,
                                                 attempt.answers_given)
                                   : ""),
          to_text({{"format", 1},
                   {"number", lesson.number},
                   {"title", lesson.title},
                   {"passed", graded.passed()},
                   {"seed", or_null(attempt.seed)},
                   {"attempts", attempt.seed ? Json(attempt.answers_given) : Json()},
                   {"revealed", attempt.revealed},
                   {"steps", steps}})};
}

}  // namespace

LessonCheck check_for_lesson(int lesson) {
  constexpr std::array checks{check_semantics, check_ring,     check_planes,      check_rails,
                              check_ecmp,      check_lossless, check_hidden_fault};
  return lesson >= 1 && lesson <= std::ssize(checks) ? checks.at(lesson - 1) : nullptr;
}

Grade grade_lesson(const std::vector<Lesson>& lessons, const GradeRequest& request) {
  StandingLab lab(choose_lesson_lab(request, lessons));
  LessonAttempt attempt = *read_attempt(lab.name());
  const Lesson lesson = find_lesson(lessons, std::to_string(attempt.lesson));
  const LessonCheck check = check_for_lesson(lesson.number);
  if (check == nullptr) {
    throw InputError("lab {} has no check: compare with `railyard lab key {}`", lesson.number,
                     lesson.number);
  }
  const Value answers = parse_words(request.answers, "the answers");
  if (lesson.answers.empty() && !request.answers.empty()) {
    throw InputError("lab {} takes no answers: run `railyard lab check` alone", lesson.number);
  }
  Table(answers, fmt::format("the answer to lab {}", lesson.number)).allow(lesson.answers);
  if (request.reveal) {
    if (!attempt.hidden) {
      throw InputError("--reveal: this lab hides no fault, and `railyard status` lists any other");
    }
    attempt.hidden = false;
    attempt.revealed = true;
  }
  GradedLab graded(lab, attempt, answers);
  check(graded);
  write_attempt(lab.name(), attempt);
  return {graded.passed(), grade_printout(lesson, attempt, graded)};
}

}  // namespace railyard
