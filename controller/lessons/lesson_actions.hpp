// The things that students and teachers do with a lesson, one for each action of `railyard lab`.
// Each returns what the command prints.
#pragma once

#include <optional>

#include "controller/lessons/lesson.hpp"
#include "controller/report/text/printout.hpp"

namespace railyard {

Printout lesson_list(const std::vector<Lesson>& lessons);
/// `file` is the lesson's text or its answer key.
Printout lesson_page(const Lesson& lesson, const std::filesystem::path& file);
/// The fault that each seed hides, for the teacher.
Printout seed_key(const Lesson& lesson, const std::vector<std::int64_t>& seeds);

/// Copies the handouts into the current folder, brings the lab up, and hides the fault of `seed`.
/// An empty `lab` stands for the default name, such as "lab2".
Printout start_lesson(const Lesson& lesson, std::optional<std::int64_t> seed,
                      const std::string& lab);

struct GradeRequest {
  std::string lesson;                ///< Empty for whichever lesson is up.
  std::string lab;                   ///< Empty for the only lab that is up for the lesson.
  std::vector<std::string> answers;  ///< KEY=VALUE words.
  bool reveal = false;               ///< The student gives up, and is shown the hidden fault.
};

struct Grade {
  bool passed = false;
  Printout printout;
};

Grade grade_lesson(const std::vector<Lesson>& lessons, const GradeRequest& request);

}  // namespace railyard
