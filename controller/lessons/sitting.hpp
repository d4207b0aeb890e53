// A student's turn at a lesson. It is kept in the standing lab's folder, and ends with the lab.
#pragma once

#include <optional>

#include "controller/lab/launch/standing_lab.hpp"

namespace railyard {

struct Sitting {
  int lesson = 0;
  std::optional<std::int64_t> seed;  ///< Of the fault that was hidden.
  bool hidden = false;               ///< It has been neither named nor revealed.
  bool revealed = false;             ///< The student gave up.
  int attempts = 0;
};

/// Absent for a lab that `lab start` did not start.
std::optional<Sitting> read_sitting(const std::string& lab);
void write_sitting(const std::string& lab, const Sitting& sitting);

bool hides_fault(const std::string& lab);
/// Throws InputError with the `reason`, in words that are the same for every fault.
void refuse_while_hidden(const std::string& lab, std::string_view reason);

/// The lab's status, less all that only knowledge of a hidden fault could tell.
LabStatus visible_status(StandingLab& lab);

}  // namespace railyard
