// The options of `plan`, as values that know their own names, and what its subjects have in common.
#pragma once

#include <optional>

#include "controller/input/document/document.hpp"

namespace railyard {

class PlanArguments {
 public:
  /// `options` has those that were given, each with its name as its key.
  PlanArguments(std::string subject, std::vector<Value> options)
      : subject_(std::move(subject)), options_(std::move(options)) {}

  [[nodiscard]] const Value* find(std::string_view name) const;
  /// Throws InputError, with an example of a value, if the option is missing.
  [[nodiscard]] const Value& at(std::string_view name, std::string_view example) const;
  /// Refuses each of these options, with the `reason` after its name.
  void forbid(const Names& names, std::string_view reason) const;

  std::string file;
  bool json = false;

 private:
  std::string subject_;
  std::vector<Value> options_;
};

void plan_collective(const PlanArguments& arguments);
void plan_fabric(const PlanArguments& arguments);
void plan_job(const PlanArguments& arguments);
void plan_scenario(const PlanArguments& arguments);

}  // namespace railyard
