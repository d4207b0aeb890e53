// A scenario's `expect` table and the --expect option take the same keys. Most of them are the
// `min_` and `max_` bounds that follow from the table in model/result/figures.cpp.
#pragma once

#include "controller/input/document/document.hpp"
#include "controller/model/scenario/scenario.hpp"

namespace railyard {

Names expectation_keys();
/// The keys about the diagnosis of a whole case.
Names diagnosis_keys();
/// The keys that bound a figure which this workload does not have, or will not if it `fails`.
Names keys_without_figure(const Workload& workload, bool fails);

}  // namespace railyard
