// The check of lab 7. The student must name the kind and the place of a hidden fault.
#include <fmt/core.h>

#include "controller/lessons/checks.hpp"
#include "controller/lessons/hidden_faults.hpp"

namespace railyard {
namespace {

/// A misspelt place is bad input, and does not count as an answer.
std::string read_place(const Value& value, const Fabric& fabric) {
  Names places;
  for (const Cable& cable : fabric.cables) {
    places.insert(places.end(), {to_string(cable.a), to_string(cable.b)});
  }
  for (const Node& node : fabric.nodes) {
    if (node.role != Role::host) {
      places.push_back(node.name);
    }
  }
  return places[value.as_choice(places, "port or switch")];
}

}  // namespace

void check_hidden_fault(GradedLab& lab) {
  LessonAttempt& attempt = lab.attempt();
  const auto& faults = lab.status().faults;
  const auto pool = fault_pool(lab.fabric());
  const Fault& fault = fault_for_seed(pool, attempt.seed.value_or(0));
  // | | The fault must still be in force while it is hidden. Once it is known, the student may heal
  // it.
  if (!attempt.seed || (attempt.hidden && faults != std::vector{fault})) {
    lab.step("a fault is hidden", false, "none",
             "hide one with `railyard lab start 7 --seed N`, where N is your own number");
    return;
  }
  if (attempt.revealed) {
    lab.step("the fault", false,
             fmt::format("revealed: {}, {}", to_string(fault.kind), describe(fault)),
             "try another seed");
    return;
  }
  const Value* kind = lab.answer("kind");
  const Value* place = lab.answer("place");
  if (kind == nullptr || place == nullptr) {
    lab.step("an answer", false, "it needs a kind and a place",
             fmt::format("give both, as in `railyard lab check kind=loss place=h1:r0a`; the kinds "
                         "are {}",
                         join(hidden_kinds(), ", ")));
    return;
  }
  const std::string said_kind = hidden_kinds()[kind->as_choice(hidden_kinds(), "kind of fault")];
  const std::string said_place = read_place(*place, lab.fabric());
  attempt.answers_given += attempt.hidden ? 1 : 0;
  lab.step("the kind", said_kind == to_string(fault.kind), said_kind,
           "hold what `status`, `counters` and ./probe-cables show against the table of symptoms");
  lab.step("the place", contains(places_of(fault, lab.fabric()), said_place), said_place,
           "name either end of the cable as NODE:PORT, or for kind=config the switch alone");
  if (lab.passed()) {
    attempt.hidden = false;
    lab.step("the fault", true, describe(fault), "");
  }
}

}  // namespace railyard
