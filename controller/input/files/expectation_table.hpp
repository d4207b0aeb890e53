// The keys of an `expect` table.
#pragma once

#include "controller/input/document/document.hpp"
#include "controller/model/scenario/scenario.hpp"

namespace railyard {

Names expectation_keys();
/// Those about a case as a whole.
Names diagnosis_keys();
/// Those that bound a figure which this workload does not have, or will not if it `fails`.
Names keys_without_figure(const Workload& workload, bool fails);

}  // namespace railyard
