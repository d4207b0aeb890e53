// Most faults are a state of the cables, which the patch panel sets. Others need the agent to act:
// to configure a node, or to keep flapping a link or sending traffic. This starts and heals those.
#pragma once

#include <memory>

#include "controller/lab/agent/nodes/lab_parts.hpp"
#include "controller/model/faults/fault_type.hpp"

namespace railyard {

/// A fault that is in force from the construction of this object until `heal`.
class ActiveFault {
 public:
  virtual ~ActiveFault() = default;
  /// Reads back whether it took effect.
  virtual bool confirm() = 0;
  /// Gives what could not be put back; normally nothing.
  virtual std::string heal() = 0;
};

std::unique_ptr<ActiveFault> start_config(const Fault& fault, const LabParts& lab);
std::unique_ptr<ActiveFault> start_ecmp(const Fault& fault, const LabParts& lab);
std::unique_ptr<ActiveFault> start_flap(const Fault& fault, const LabParts& lab);
std::unique_ptr<ActiveFault> start_background(const Fault& fault, const LabParts& lab);

class ActiveFaults {
 public:
  /// Heals those that are not among `wanted`. This and `start` give true if routing has to follow.
  bool keep_only(const std::vector<Fault>& wanted);
  /// Starts those of `wanted` that have an action and are not yet in force.
  bool start(const std::vector<Fault>& wanted, const LabParts& lab);
  /// Reads a fault back from its action. It gives true for a fault that has no action.
  bool confirm(const Fault& fault);
  [[nodiscard]] bool has(AgentAction action) const;
  /// What healing could not put back, since the last call.
  std::string take_leftovers();

 private:
  std::vector<std::pair<Fault, std::unique_ptr<ActiveFault>>> active_;
  std::string leftovers_;
};

}  // namespace railyard
