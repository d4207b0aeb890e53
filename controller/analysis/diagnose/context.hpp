// A diagnosis in progress. Each examiner adds its findings, and leaves alone what earlier ones
// explain.
#pragma once

#include <map>
#include <set>

#include "controller/analysis/diagnose/evidence.hpp"

namespace railyard {

class DiagnosisContext {
 public:
  explicit DiagnosisContext(const Evidence& seen);

  const Evidence& evidence;
  const Fabric& plan;
  const Survey& survey;
  Diagnosis diagnosis;
  std::vector<LinkCounters> links;  ///< Over the stages and the survey.
  /// Both ends of cables that are dead, unsteady or miswired: routing rightly avoids them.
  std::set<Port> unsound;

  /// As LLDP shows it, or else as planned.
  [[nodiscard]] const Port& peer(const Port& port) const { return peers_.at(port); }
  [[nodiscard]] const Cable& planned_cable(const Port& end) const { return *cables_.at(end); }
  /// What the port and its peer can do, in fabric time.
  [[nodiscard]] BitRate planned_rate(const Port& port) const;
  /// The port's cable, with the end that is nearer to the hosts first.
  [[nodiscard]] std::pair<Port, Port> link(const Port& port) const;
  [[nodiscard]] bool found(FindingKind kind) const;
  /// Whether a finding so far names the port's cable.
  [[nodiscard]] bool is_accused(const Port& port) const;

  /// A finding about what leaves by these ports, without its words.
  [[nodiscard]] Finding about(FindingKind kind, const std::set<Port>& senders) const;
  /// The same ports, in one set for each cable.
  [[nodiscard]] std::vector<std::set<Port>> by_cable(const std::set<Port>& senders) const;
  /// "h3:r0a to leaf-a1:swp3", in the direction at fault, with "or" between cables.
  [[nodiscard]] static std::string place(const Finding& finding);

 private:
  std::map<Port, const Cable*> cables_;
  std::map<Port, Port> peers_;
};

std::string percent(double share);

void examine_cables(DiagnosisContext& context);
void examine_frames(DiagnosisContext& context);
void examine_routing(DiagnosisContext& context);
void examine_hashing(DiagnosisContext& context);
void examine_rates(DiagnosisContext& context);
void examine_jobs(DiagnosisContext& context);
void examine_paths(DiagnosisContext& context);
void add_notes(DiagnosisContext& context);

}  // namespace railyard
