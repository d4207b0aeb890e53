// A lesson's check is a list of steps, each of which passes or fails with a hint. GradedLab gives a
// check the live lab and the student's answers, collects its steps, and has the steps that several
// lessons share.
#pragma once

#include <map>

#include "controller/input/document/document.hpp"
#include "controller/lessons/lesson_attempt.hpp"
#include "controller/model/result/result.hpp"

namespace railyard {

struct CheckStep {
  std::string name;
  bool passed = false;
  std::string seen;
  std::string hint;  ///< Shown only if the step failed.
};

class GradedLab {
 public:
  /// `answers` is a table of KEY=VALUE words.
  GradedLab(AgentLink& agent, LessonAttempt& attempt, Value answers);

  [[nodiscard]] const Fabric& fabric() const { return status_.info.fabric; }
  /// The status when the check began. It counts from the lab's start, and includes a hidden fault.
  [[nodiscard]] const LabStatus& status() const { return status_; }
  AgentLink& agent() { return agent_; }
  LessonAttempt& attempt() { return attempt_; }
  /// The bytes sent from ports whose names begin with `from` to those that begin with `to`.
  [[nodiscard]] Bytes sent(std::string_view from, std::string_view to = "") const;
  /// Describes each fault in force, or says "no fault".
  [[nodiscard]] std::string faults_text() const;

  Finished exec(const std::string& node, std::vector<std::string> argv);
  /// The error for a command whose output makes no sense. `what` is such as "the routes of h1".
  static MachineError unreadable(const std::string& what, const Finished& command);
  /// How many next hops the node's kernel has for each IPv4 prefix.
  std::map<std::string, int> routes(const std::string& node);

  // These run workloads as `bench` does, and throw UntrustedError where it would exit with 4. Their
  // traffic counts in the next check's totals, so send any only once the earlier steps have passed.
  WorkloadResult measure(const Names& words) { return measure_together({words}).front(); }
  std::vector<WorkloadResult> measure_together(const std::vector<Names>& tenants);

  /// Null if the student gave no answer with this key.
  [[nodiscard]] const Value* answer(std::string_view key) const {
    return Table(answers_, "an answer").find(key);
  }

  /// Adds a line to the verdict, and returns `passed`.
  bool step(std::string name, bool passed, std::string seen, std::string hint);
  /// The step for a numeric answer that must be within 5% of the `truth`, which is never shown.
  bool compare_answer(std::string name, const std::string& key, double truth, std::string hint);
  /// The failed step for an answer that was not given.
  bool ask_for_answer(std::string name, const std::string& key);
  /// The step that exactly one fault is in force, and that it is of this kind. `keys` are shown in
  /// the hint, as words for `railyard inject`.
  bool expect_only_fault(std::string name, FaultKind kind, const std::string& keys);
  /// The step that every BGP session is up and every ping is answered.
  bool expect_health(std::string hint);
  [[nodiscard]] bool passed() const;
  [[nodiscard]] const std::vector<CheckStep>& steps() const { return steps_; }

 private:
  AgentLink& agent_;
  LessonAttempt& attempt_;
  Value answers_;
  LabStatus status_;
  std::vector<CheckStep> steps_;
};

}  // namespace railyard
