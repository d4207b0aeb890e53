// A diagnosis is a series of examinations, each of one kind of trouble. One fault has many
// symptoms: a dead cable also takes down a BGP session and a route. The examinations therefore
// share a DiagnosisContext, so that each can leave alone what an earlier one has explained.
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
  std::vector<Finding> findings;
  std::vector<Finding> notes;
  std::vector<LinkCounters> links;  ///< The counters of all stages and of the survey, summed.
  /// Both ends of each cable that is dead, flapping or miswired. Routing is right to avoid them.
  std::set<Port> broken_ports;

  /// The far end of the port's cable, as LLDP shows it, or else as planned.
  [[nodiscard]] const Port& peer(const Port& port) const { return peers_.at(port); }
  [[nodiscard]] const Cable& planned_cable(const Port& end) const { return *cables_.at(end); }
  /// The lower of the planned rates of the port and of its peer, in fabric time.
  [[nodiscard]] BitRate planned_rate(const Port& port) const;
  /// The port's cable, with the end that is nearer to the hosts first.
  [[nodiscard]] std::pair<Port, Port> link(const Port& port) const;
  /// Sorts ports into one set for each cable.
  [[nodiscard]] std::vector<std::set<Port>> by_cable(const std::set<Port>& ports) const;

  [[nodiscard]] bool found(FindingKind kind) const;
  /// Whether a finding so far names the port's cable.
  [[nodiscard]] bool is_blamed(const Port& port) const;

  /// A finding with the cables and the direction of the traffic that leaves by `senders`. The
  /// caller writes its summary, evidence and remedy.
  [[nodiscard]] Finding finding_on(FindingKind kind, const std::set<Port>& senders) const;
  /// Adds such a finding to `findings`. The reference is valid until another one is added.
  Finding& blame(FindingKind kind, const std::set<Port>& senders) {
    return findings.emplace_back(finding_on(kind, senders));
  }

 private:
  std::map<Port, const Cable*> cables_;
  std::map<Port, Port> peers_;
};

/// "h3:r0a to leaf-a1:swp3", in the direction at fault, with "or" between cables.
std::string describe_cables(const Finding& finding);
/// "25%". A share below a tenth gets one decimal, as in "0.5%".
std::string percent(double share);
/// Whether the path leaves by any of the ports.
bool crosses(const Path& path, const std::set<Port>& ports);

// The examinations, in the order in which diagnose() runs them.
void examine_cables(DiagnosisContext& context);
void examine_frames(DiagnosisContext& context);
void examine_routing(DiagnosisContext& context);
void examine_hashing(DiagnosisContext& context);
void examine_rates(DiagnosisContext& context);
void examine_jobs(DiagnosisContext& context);
void examine_paths(DiagnosisContext& context);
void add_notes(DiagnosisContext& context);
void examine_qos(DiagnosisContext& context);

}  // namespace railyard
