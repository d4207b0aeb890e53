// `lab check` looks at the student's live lab to see whether the task is done. Each lesson has its
// own check, in a file of its own.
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

/// Null for a lesson that has no check.
LessonCheck check_for_lesson(int lesson);

}  // namespace railyard
