// A case is one run of an experiment's workloads under one set of faults. Cases either take turns
// in one lab (an emulated network), or run in parallel in copies of it. This interface hides the
// difference: the caller submits cases, gets a ticket for each, and exchanges the tickets for
// results.
#pragma once

#include <functional>

#include "controller/lab/protocol/client.hpp"

namespace railyard {

class CaseQueue {
 public:
  using Ticket = std::size_t;
  using Runner = std::function<CaseObservation(const std::string& title, const CaseRequest&)>;

  virtual ~CaseQueue() = default;

  /// Queues a case. `title` is put in front of its progress messages.
  virtual Ticket submit(std::string title, CaseRequest request) = 0;
  /// Returns the index in `tickets` of the case whose result can be had soonest. It may block.
  virtual std::size_t first_ready(const std::vector<Ticket>& tickets) = 0;
  /// Waits for the case's result, or throws what running it threw. Call it once for each ticket.
  virtual CaseObservation take(Ticket ticket) = 0;
};

/// Runs each case only when `take` is called, so that all of them can share one lab.
class CasesInTurn final : public CaseQueue {
 public:
  explicit CasesInTurn(Runner runner) : runner_(std::move(runner)) {}

  Ticket submit(std::string title, CaseRequest request) override;
  std::size_t first_ready(const std::vector<Ticket>& /*tickets*/) override { return 0; }
  CaseObservation take(Ticket ticket) override;

 private:
  Runner runner_;
  std::vector<std::pair<std::string, CaseRequest>> cases_;
};

/// Asks the agent, the server that owns a lab, to run the case, and shows its progress under
/// `title`.
CaseObservation ask_case(AgentLink& agent, const std::string& title, const CaseRequest& request);

}  // namespace railyard
