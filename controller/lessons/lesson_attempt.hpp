// A student works on a lesson with many separate commands, all against one running lab (an emulated
// network). In some lessons the lab hides a fault for the student to find, and no command may give
// it away. So the state of the student's attempt is kept in a file in the lab's folder, which every
// command can read, and which is removed with the lab.
#pragma once

#include "controller/lab/launch/standing_lab.hpp"

namespace railyard {

struct LessonAttempt {
  int lesson = 0;                    ///< The lesson's number.
  std::optional<std::int64_t> seed;  ///< The student's number, which chose the hidden fault.
  bool hidden = false;    ///< A fault is in force that the student has yet to name or give up on.
  bool revealed = false;  ///< The student gave up.
  int answers_given = 0;  ///< The number of guesses at the fault. Reports call them "attempts".
};

/// Reads the attempt in the lab named `lab`. Returns nothing if that lab was not started by
/// `railyard lab start`.
std::optional<LessonAttempt> read_attempt(const std::string& lab);
void write_attempt(const std::string& lab, const LessonAttempt& attempt);

bool hides_fault(const std::string& lab);
/// Throws InputError with the `reason` if the lab hides a fault. The message is the same for every
/// fault, so that it gives no clue.
void refuse_while_hidden(const std::string& lab, std::string_view reason);

/// Returns the lab's status, without anything that would give a hidden fault away.
LabStatus visible_status(StandingLab& lab);

}  // namespace railyard
