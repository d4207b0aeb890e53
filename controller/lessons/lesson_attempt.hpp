// A student works on a lesson with many separate commands, which must all know whether the lab
// hides a fault. That state is kept in a file in the standing lab's folder, and ends with the lab.
#pragma once

#include "controller/lab/launch/standing_lab.hpp"

namespace railyard {

struct LessonAttempt {
  int lesson = 0;
  std::optional<std::int64_t> seed;  ///< The seed that chose the hidden fault.
  bool hidden = false;               ///< The fault has been neither named nor revealed.
  bool revealed = false;             ///< The student gave up.
  int answers_given = 0;             ///< Files and reports call these "attempts".
};

/// Absent for a lab that `lab start` did not start.
std::optional<LessonAttempt> read_attempt(const std::string& lab);
void write_attempt(const std::string& lab, const LessonAttempt& attempt);

bool hides_fault(const std::string& lab);
/// Throws InputError with the `reason` if the lab hides a fault. The message is the same for every
/// fault, so that it gives no clue.
void refuse_while_hidden(const std::string& lab, std::string_view reason);

/// The lab's status, without anything that would give a hidden fault away.
LabStatus visible_status(StandingLab& lab);

}  // namespace railyard
