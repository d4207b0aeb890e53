// Each lesson's check, in a file of its own.
#pragma once

#include "controller/lessons/inspection.hpp"

namespace railyard {

void check_semantics(Inspection& lab);
void check_ring(Inspection& lab);
void check_planes(Inspection& lab);
void check_rails(Inspection& lab);
void check_ecmp(Inspection& lab);
void check_lossless(Inspection& lab);
void check_hidden_fault(Inspection& lab);

using LessonCheck = void (*)(Inspection& lab);

/// Null for a lesson without one.
LessonCheck check_of(int lesson);

}  // namespace railyard
