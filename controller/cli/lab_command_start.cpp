#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "common/text.hpp"
#include "controller/cli/commands.hpp"
#include "controller/cli/lab_arguments.hpp"
#include "controller/cli/site_arguments.hpp"
#include "controller/input/files/lab_file.hpp"
#include "controller/lab/launch/lab_record.hpp"
#include "controller/lessons/hidden_faults.hpp"
#include "controller/lessons/port_counters.hpp"
#include "controller/lessons/sitting.hpp"
#include "controller/report/text/json.hpp"

namespace railyard {
namespace {

/// A file that is already there may be the student's work.
void copy_handouts(const Lesson& lesson) {
  for (const std::string& name : lesson.handouts) {
    std::error_code error;
    if (fs::exists(fs::symlink_status(name, error))) {
      if (try_read_file(name) != read_file(lesson.folder / name)) {
        show_warning(fmt::format("kept your own {}; the lab's is {}", name,
                                 (lesson.folder / name).string()));
      }
    } else if (fs::copy_file(lesson.folder / name, name, error)) {
      // An installed copy is not executable.
      const bool is_script = read_file(name).starts_with("#!");
      fs::permissions(name, is_script ? fs::perms::owner_all : fs::perms::owner_write,
                      fs::perm_options::add);
    } else {
      throw InputError(fmt::format(
          "cannot copy {} into this folder ({}): start the lab from one that you can write to",
          name, error.message()));
    }
  }
}

/// A text's commands name no lab, so they work only while theirs is the only one.
void refuse_other_labs(const std::string& name) {
  for (const std::string& other : recorded_labs()) {
    if (other != name) {
      throw InputError(fmt::format(
          "lab \"{0}\" is still up: end it with `railyard down --lab {0}`, or start this one with "
          "--lab NAME and add that to every command",
          other));
    }
  }
}

void bring_up_lesson(const Lesson& lesson, const LabSource& source, const std::string& name) {
  SiteOptions site = SiteArguments{.name = name}.options_for(source);
  site.stays_up = true;
  site.workload_memory = lesson.memory;
  check_site(source, site);
  bring_up(source, site);
  write_sitting(name, {.lesson = lesson.number});
}

void hide_fault(const std::string& name, const Lesson& lesson, const Fault& fault,
                std::int64_t seed) {
  // First, so that the fault is never in force and on show.
  write_sitting(name, {.lesson = lesson.number, .seed = seed, .hidden = true});
  StandingLab lab(name);
  if (!ask<LabStatus>(lab, StatusRequest{}).faults.empty()) {
    ask<LabStatus>(lab, SetFaultsRequest{});
  }
  clear_counters(name, ask<LabStatus>(lab, SetFaultsRequest{{fault}}));
}

}  // namespace

int start_lesson(const LessonArguments& options) {
  const Lesson lesson = find_lesson(shipped_lessons(), options.lesson);
  std::optional<std::int64_t> seed;
  if (!options.seed.empty()) {
    if (!lesson.hides_fault) {
      throw InputError(
          fmt::format("--seed: lab {} hides no fault, so leave it out", lesson.number));
    }
    seed = parse_lesson_seed("--seed", options.seed);
  }
  const std::string name = options.lab.empty() ? fmt::format("lab{}", lesson.number) : options.lab;
  check_lab_name(name);
  if (options.lab.empty()) {
    refuse_other_labs(name);
  }
  const LabSource source = load_lab(lesson.fabric(), {});
  copy_handouts(lesson);
  const bool is_up =
      lab_owner(name) && read_sitting(name).value_or(Sitting{}).lesson == lesson.number;
  if (!is_up) {
    bring_up_lesson(lesson, source, name);
  } else if (!seed) {
    throw InputError(fmt::format(
        "lab {} is already up: go on with it, or begin again after `railyard down --lab {}`",
        lesson.number, name));
  }
  if (seed) {
    // The same seed again would only forget the attempts.
    const Sitting before = *read_sitting(name);
    if (before.seed == seed && !before.hidden) {
      throw InputError(
          fmt::format("--seed: the fault of seed {} is already known: take another", *seed));
    }
    const auto pool = fault_pool(source.fabric);
    hide_fault(name, lesson, fault_for_seed(pool, *seed), *seed);
    if (before.seed == seed) {
      write_sitting(name, before);
    }
  }

  if (options.json) {
    print(to_text({{"format", 1},
                   {"number", lesson.number},
                   {"title", lesson.title},
                   {"name", name},
                   {"seed", or_null(seed)},
                   {"text", lesson.text().string()},
                   {"handouts", lesson.handouts}}));
    return 0;
  }
  print(fmt::format(
      "Lab {} is up: {}\n{}{}Text: {}\nCheck your work with `railyard lab check`, and end with "
      "`railyard down`.\n",
      lesson.number, lesson.title, seed ? fmt::format("Seed {} hides one fault.\n", *seed) : "",
      lesson.handouts.empty() ? "" : "In this folder: " + join(lesson.handouts, ", ") + "\n",
      lesson.text().string()));
  return 0;
}

}  // namespace railyard
