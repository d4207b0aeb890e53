// `lab check` for students, and `lab key` for their teacher.
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "common/text.hpp"
#include "controller/cli/commands.hpp"
#include "controller/cli/lab_arguments.hpp"
#include "controller/input/files/lab_file.hpp"
#include "controller/lab/launch/lab_record.hpp"
#include "controller/lessons/checks.hpp"
#include "controller/lessons/hidden_faults.hpp"
#include "controller/report/text/columns.hpp"
#include "controller/report/text/json.hpp"

namespace railyard {
namespace {

/// The standing lab to check. Labs that teach nothing, or another lesson, do not count.
std::string choose_sitting(const LessonArguments& options, const std::vector<Lesson>& lessons) {
  const int wanted = options.lesson.empty() ? 0 : find_lesson(lessons, options.lesson).number;
  Names names = options.lab.empty() ? recorded_labs() : Names{choose_lab(options.lab)};
  std::erase_if(names, [&](const std::string& name) {
    const auto sitting = read_sitting(name);
    return !sitting || (wanted != 0 && sitting->lesson != wanted);
  });
  if (names.empty()) {
    throw InputError(wanted == 0
                         ? "no teaching lab is up: start one with `railyard lab start N`"
                         : fmt::format("lab {0} is not up: run `railyard lab start {0}`", wanted));
  }
  return names.size() == 1 ? names.front() : choose_lab("");
}

std::string grade_json(const Lesson& lesson, const Sitting& sitting, const Inspection& inspection) {
  Json steps = Json::array();
  for (const CheckStep& step : inspection.steps()) {
    steps.push_back({{"name", step.name},
                     {"passed", step.passed},
                     {"seen", step.seen},
                     {"hint", step.passed ? Json() : Json(step.hint)}});
  }
  return to_text({{"format", 1},
                  {"number", lesson.number},
                  {"title", lesson.title},
                  {"passed", inspection.passed()},
                  {"seed", or_null(sitting.seed)},
                  {"attempts", sitting.seed ? Json(sitting.attempts) : Json()},
                  {"revealed", sitting.revealed},
                  {"steps", steps}});
}

std::string grade_text(const Lesson& lesson, const Sitting& sitting, const Inspection& inspection) {
  std::vector<Row> rows;
  for (const CheckStep& step : inspection.steps()) {
    rows.push_back({step.passed ? "ok" : "FAIL", step.name + ": " + step.seen});
    if (!step.passed) {
      rows.push_back({"", "hint: " + step.hint});
    }
  }
  return fmt::format(
      "{}\nLab {} is {}{}.\n", align_columns(rows, "<<"), lesson.number,
      inspection.passed() ? "done" : "not done yet",
      sitting.seed ? fmt::format(" (seed {}, attempts: {})", *sitting.seed, sitting.attempts) : "");
}

std::vector<std::int64_t> parse_seed_list(const std::string& text) {
  constexpr std::int64_t most_seeds = 10'000;
  std::vector<std::int64_t> seeds;
  for (const std::string& piece : split(text, ',')) {
    const auto dash = piece.find('-', 1);
    const auto first = parse_lesson_seed("--seeds", piece.substr(0, dash));
    const auto last =
        dash == std::string::npos ? first : parse_lesson_seed("--seeds", piece.substr(dash + 1));
    if (last < first || last - first >= most_seeds - std::ssize(seeds)) {
      throw InputError(
          fmt::format("--seeds: {} is backwards, or makes more than {} seeds; write "
                      "a list such as 1-30,42",
                      in_quotes(piece), most_seeds));
    }
    for (std::int64_t step = 0; step <= last - first; ++step) {
      seeds.push_back(first + step);
    }
  }
  if (seeds.empty()) {
    throw InputError("--seeds: the list is empty; write one such as 1-30,42");
  }
  return seeds;
}

}  // namespace

int check_lesson(const LessonArguments& options) {
  const auto lessons = shipped_lessons();
  StandingLab lab(choose_sitting(options, lessons));
  Sitting sitting = *read_sitting(lab.name());
  const Lesson lesson = find_lesson(lessons, std::to_string(sitting.lesson));
  const LessonCheck check = check_of(lesson.number);
  if (check == nullptr) {
    throw InputError(fmt::format("lab {} has no check: compare with `railyard lab key {}`",
                                 lesson.number, lesson.number));
  }
  const Value answers = parse_words(options.answers, "the answers");
  if (lesson.answers.empty() && !options.answers.empty()) {
    throw InputError(
        fmt::format("lab {} takes no answers: run `railyard lab check` alone", lesson.number));
  }
  Table(answers, fmt::format("the answer to lab {}", lesson.number)).allow(lesson.answers);
  if (options.reveal) {
    if (!sitting.hidden) {
      throw InputError("--reveal: this lab hides no fault, and `railyard status` lists any other");
    }
    sitting.hidden = false;
    sitting.revealed = true;
  }
  Inspection inspection(lab, sitting, answers);
  check(inspection);
  write_sitting(lab.name(), sitting);
  print((options.json ? grade_json : grade_text)(lesson, sitting, inspection));
  return static_cast<int>(inspection.passed() ? ExitCode::ok : ExitCode::fabric_at_fault);
}

int print_lesson_key(const LessonArguments& options) {
  const Lesson lesson = find_lesson(shipped_lessons(), options.lesson);
  Json document{{"format", 1}, {"number", lesson.number}};
  if (options.seeds.empty()) {
    const std::string text = read_file(lesson.key());
    document["markdown"] = text;
    print(options.json ? to_text(document) : text);
    return 0;
  }
  if (!lesson.hides_fault) {
    throw InputError(fmt::format("--seeds: lab {} hides no fault, so leave it out", lesson.number));
  }
  const Fabric fabric = load_lab(lesson.fabric(), {.on_paper = true}).fabric;
  const auto pool = fault_pool(fabric);
  std::map<const Fault*, std::int64_t> first_seeds;
  std::vector<Row> rows{{"seed", "kind", "place (any of)", "fault"}};
  for (const std::int64_t seed : parse_seed_list(options.seeds)) {
    const Fault& fault = fault_for_seed(pool, seed);
    const auto places = places_of(fault, fabric);
    const auto [first, is_new] = first_seeds.try_emplace(&fault, seed);
    rows.push_back({std::to_string(seed), to_string(fault.kind), join(places, " "),
                    is_new ? describe(fault) : fmt::format("the same as seed {}", first->second)});
    document["seeds"].push_back({{"seed", seed},
                                 {"kind", to_string(fault.kind)},
                                 {"places", places},
                                 {"fault", fault_json(fault)},
                                 {"same_as", is_new ? Json() : Json(first->second)}});
  }
  print(options.json ? to_text(document) : align_columns(rows, "><<<"));
  return 0;
}

}  // namespace railyard
