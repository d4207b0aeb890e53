// Cases that wait for a lab. Whether they share one or each get their own is the queue's affair.
#pragma once

#include <functional>

#include "controller/lab/protocol/client.hpp"

namespace railyard {

class CaseQueue {
 public:
  using Ticket = std::size_t;
  using Runner = std::function<CaseObservation(const std::string& title, const CaseRequest&)>;

  virtual ~CaseQueue() = default;

  /// The title goes before the case's lines of progress.
  virtual Ticket submit(std::string title, CaseRequest request) = 0;
  /// The position of a ticket that `take` can serve soonest.
  virtual std::size_t first_ready(const std::vector<Ticket>& tickets) = 0;
  /// Once for each ticket. Throws what running the case threw.
  virtual CaseObservation take(Ticket ticket) = 0;
};

/// Runs each case as it is taken, in one lab that heals in between.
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

CaseObservation ask_case(AgentLink& agent, const std::string& title, const CaseRequest& request);

}  // namespace railyard
