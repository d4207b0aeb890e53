#include "controller/lab/protocol/case_queue.hpp"

namespace railyard {

CaseQueue::Ticket CasesInTurn::submit(std::string title, CaseRequest request) {
  cases_.emplace_back(std::move(title), std::move(request));
  return cases_.size() - 1;
}

CaseObservation CasesInTurn::take(Ticket ticket) {
  const auto [title, request] = std::move(cases_.at(ticket));
  return runner_(title, request);
}

CaseObservation ask_case(AgentLink& agent, const std::string& title, const CaseRequest& request) {
  return ask<CaseObservation>(agent, request,
                              [&](const std::string& line) { show_progress(title + ": " + line); });
}

}  // namespace railyard
