// Faults that act on nodes, or keep acting. The state of cables is the patch panel's.
#pragma once

#include <memory>

#include "controller/lab/agent/nodes/lab_parts.hpp"

namespace railyard {

/// In force from its construction.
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
  /// Starts those of `wanted` that are of its kinds and not yet in force.
  bool start(const std::vector<Fault>& wanted, const LabParts& lab);
  /// True for a fault of another kind.
  bool confirm(const Fault& fault);
  [[nodiscard]] bool has(FaultKind kind) const;
  /// What healing could not put back, since the last call.
  std::string take_leftovers();

 private:
  std::vector<std::pair<Fault, std::unique_ptr<ActiveFault>>> active_;
  std::string leftovers_;
};

}  // namespace railyard
