// The caller's side of the lab agent, wherever that runs.
#pragma once

#include "common/errors.hpp"
#include "controller/lab/protocol/connection.hpp"
#include "controller/system/progress.hpp"

namespace railyard {

struct GuestPanic : MachineError {
  using MachineError::MachineError;
};

/// A way to reach an agent: in this process, in a sandbox, or in a lab that stays up.
class AgentLink {
 public:
  virtual ~AgentLink() = default;

  /// A connection for one request.
  virtual Connection connect() = 0;
  /// The same, with the request sent.
  virtual Connection open(const Message& request);
  /// Why the agent hung up without an answer.
  virtual std::string cause_of_loss() = 0;
  /// Whether the kernel under it panicked. Its loss is then thrown as a GuestPanic.
  [[nodiscard]] virtual bool panicked() const { return false; }
};

/// A link whose agent belongs to this process, which can therefore pass others' sockets on to it.
class OwnedAgent : public AgentLink {
 public:
  /// The agent serves one request on the socket.
  virtual void attach(Fd socket) = 0;
  Connection connect() final;
};

Failure failure_of(const std::exception& exception);

/// Passes on progress until the answer. A Failure is thrown as an Error.
Message await_answer(AgentLink& agent, Connection& connection, const Progress& progress);
/// Sends the request, and awaits its answer.
Message exchange(AgentLink& agent, const Message& request, const Progress& progress);

template <typename Answer>
Answer ask(AgentLink& agent, const Message& request, const Progress& progress = show_progress) {
  return std::get<Answer>(exchange(agent, request, progress));
}

struct ExecStreams {
  int in = -1;                                   ///< Negative for no input.
  std::function<bool(const Output&)> on_output;  ///< False ends the command.
  int stop = -1;     ///< When this becomes readable, the command is ended.
  int resized = -1;  ///< A signalfd for SIGWINCH; the new size is read from `in`.
};

/// Gives the command's exit status, or nothing if this side ended it.
std::optional<int> exec(AgentLink& agent, const ExecRequest& request, const ExecStreams& streams);

WindowSize window_size(int terminal);

}  // namespace railyard
