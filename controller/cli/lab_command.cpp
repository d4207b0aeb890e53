#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

#include "common/text.hpp"
#include "controller/cli/commands.hpp"
#include "controller/cli/lab_arguments.hpp"
#include "controller/cli/shipped_files.hpp"
#include "controller/input/document/document.hpp"
#include "controller/report/text/columns.hpp"
#include "controller/report/text/json.hpp"
#include "controller/system/files.hpp"

namespace railyard {
namespace {

int list_lessons(const LessonArguments& options) {
  Json list = Json::array();
  std::vector<Row> rows{{"lab", "name", "minutes", "title"}};
  for (const Lesson& lesson : shipped_lessons()) {
    list.push_back({{"number", lesson.number},
                    {"name", lesson.name},
                    {"title", lesson.title},
                    {"minutes", lesson.minutes},
                    {"text", lesson.text().string()},
                    {"key", lesson.key().string()},
                    {"answers", lesson.answers}});
    rows.push_back(
        {std::to_string(lesson.number), lesson.name, std::to_string(lesson.minutes), lesson.title});
  }
  print(options.json ? to_text({{"format", 1}, {"labs", list}})
                     : align_columns(rows, "><><") +
                           "\nRead one with `railyard lab show N`, and begin with `railyard lab "
                           "start N`.\n");
  return 0;
}

int show_lesson(const LessonArguments& options) {
  const Lesson lesson = find_lesson(shipped_lessons(), options.lesson);
  const std::string text = read_file(lesson.text());
  print(options.json ? to_text({{"format", 1}, {"number", lesson.number}, {"markdown", text}})
                     : text);
  return 0;
}

struct LessonAction {
  const char* name;
  int (*act)(const LessonArguments&);
  std::string_view takes;
};

constexpr std::array lesson_actions{
    LessonAction{"list", list_lessons, ""}, LessonAction{"show", show_lesson, "number"},
    LessonAction{"start", start_lesson, "number --seed --lab"},
    LessonAction{"check", check_lesson, "number answers --reveal --lab"},
    LessonAction{"key", print_lesson_key, "number --seeds"}};

int act_on_lesson(const LessonArguments& given) {
  LessonArguments options = given;
  if (!options.answers.empty() && options.answers.front().find('=') == std::string::npos) {
    options.lesson = options.answers.front();
    options.answers.erase(options.answers.begin());
  }
  const LessonAction& action =
      *std::ranges::find(lesson_actions, options.action, &LessonAction::name);
  const Names takes = split(action.takes, ' ');
  for (const auto& [name, is_given] : {std::pair{"number", !options.lesson.empty()},
                                       {"answers", !options.answers.empty()},
                                       {"--seed", !options.seed.empty()},
                                       {"--seeds", !options.seeds.empty()},
                                       {"--lab", !options.lab.empty()},
                                       {"--reveal", options.reveal}}) {
    if (is_given && !contains(takes, name)) {
      throw InputError(
          fmt::format("`lab {}` takes no {}: see `railyard lab --help`", action.name, name));
    }
  }
  return action.act(options);
}

}  // namespace

std::vector<Lesson> shipped_lessons() { return read_lessons(shipped_folder() / "labs"); }

std::int64_t parse_lesson_seed(const char* option, const std::string& text) {
  return Value{.type = Value::Type::word, .place = {option}, .text = text, .key = "seed"}.as_int64(
      0);
}

void add_lab_command(CommandLine& line) {
  auto [command, options] =
      line.add("lab", "Teaching labs: list, read, start and check them",
               {"railyard lab list", "railyard lab show 2 | less", "railyard lab start 2",
                "railyard lab check", "railyard lab start 7 --seed 12",
                "railyard lab check kind=loss place=h1:r0a", "railyard lab key 7 --seeds 1-30"},
               act_on_lesson);
  Names names;
  for (const LessonAction& action : lesson_actions) {
    names.emplace_back(action.name);
  }
  command.option("action", options.action, "", "`show` prints a lab's text, and `key` its answers")
      .one_of(names)
      .required();
  command.option("words", options.answers, "[N] KEY=VALUE",
                 "The lab's number or name; for `check`, the answers to its task");
  command.option("--seed", options.seed, "N", "start: hide the fault with this number");
  command.option("--seeds", options.seeds, "A-B,...", "key: the hidden fault of each of these");
  command.flag("--reveal", options.reveal, "check: give up, and show the hidden fault");
  command.option("--lab", options.lab, "NAME", "The running lab's name (default: lab2 for lab 2)");
  add_json_flag(command, options.json);
}

}  // namespace railyard
