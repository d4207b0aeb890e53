// Each of Railyard's lessons sets a student a task in an emulated network. `railyard lab check`
// inspects that running network to see whether the task is done. Each lesson has its own check, in
// a file of its own. They are declared here in the order of the lessons, from 1 to 7.
#pragma once

#include "controller/lessons/graded_lab.hpp"

namespace railyard {

void check_semantics(GradedLab& lab);
void check_ring(GradedLab& lab);
void check_planes(GradedLab& lab);
void check_rails(GradedLab& lab);
void check_ecmp(GradedLab& lab);
void check_lossless(GradedLab& lab);
void check_hidden_fault(GradedLab& lab);

using LessonCheck = void (*)(GradedLab& lab);

/// Returns the check of the lesson with this number, or null if it has none.
LessonCheck check_for_lesson(int lesson);

}  // namespace railyard
