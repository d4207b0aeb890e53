// What a lesson's check sees of the live lab and of the student's answers, and what it concludes.
#pragma once

#include <map>

#include "controller/input/document/document.hpp"
#include "controller/lessons/sitting.hpp"
#include "controller/model/result/result.hpp"

namespace railyard {

struct CheckStep {
  std::string name;
  bool passed = false;
  std::string seen;
  std::string hint;  ///< Empty if it passed.
};

class Inspection {
 public:
  /// `answers` is a table of KEY=VALUE words.
  Inspection(AgentLink& agent, Sitting& sitting, Value answers);

  [[nodiscard]] const Fabric& fabric() const { return status_.info.fabric; }
  /// As the check began, with totals since the lab's start, and with a hidden fault too.
  [[nodiscard]] const LabStatus& status() const { return status_; }
  AgentLink& agent() { return agent_; }
  Sitting& sitting() { return sitting_; }
  /// Over the links whose ends begin so, such as "leaf-" and "spine-a1:".
  [[nodiscard]] Bytes sent(std::string_view from, std::string_view to = "") const;
  /// "no fault", or each one in force.
  [[nodiscard]] std::string faults_text() const;

  Finished exec(const std::string& node, std::vector<std::string> argv);
  /// How many next hops the node's kernel has for each IPv4 prefix.
  std::map<std::string, int> routes(const std::string& node);

  // These run workloads as `bench` does, and throw UntrustedError where it would exit with 4. Their
  // traffic counts in the next check's totals, so send any only once the earlier steps have passed.
  WorkloadResult measure(const std::vector<std::string>& words);
  std::vector<WorkloadResult> measure_together(const std::vector<Names>& tenants);

  [[nodiscard]] const Value* given(std::string_view key) const;
  [[nodiscard]] std::optional<std::string> answer(std::string_view key) const;
  /// Throws InputError for an answer that is no number.
  [[nodiscard]] std::optional<double> number(std::string_view key) const;

  /// Adds a line to the verdict, and returns `passed`.
  bool step(std::string name, bool passed, std::string seen, std::string hint);
  /// The step for a numeric answer that must be within 5% of the `truth`, which is never shown.
  bool compare_answer(std::string name, const std::string& key, double truth, std::string hint);
  /// The step that every BGP session is up and every ping is answered.
  bool expect_health(std::string hint);
  [[nodiscard]] bool passed() const;
  [[nodiscard]] const std::vector<CheckStep>& steps() const { return steps_; }

 private:
  AgentLink& agent_;
  Sitting& sitting_;
  Value answers_;
  LabStatus status_;
  std::vector<CheckStep> steps_;
};

}  // namespace railyard
