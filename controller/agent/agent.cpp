#include "controller/agent/agent.hpp"

#include <sys/socket.h>

#include "controller/agent/exec_session.hpp"
// LAB

namespace railyard {
class Lab {};

Agent::Agent() = default;

Agent::~Agent() {
  for (const auto& session : sessions_) {
    shutdown(session.client.fd(), SHUT_RDWR);
  }
  sessions_.clear();
}

void Agent::attach(Fd socket) {
  sessions_.remove_if([](const Session& session) {
    return session.served.wait_for(Seconds{}) == std::future_status::ready;
  });
  Session& session = sessions_.emplace_back(Session{Connection(std::move(socket))});
  session.served = std::async(std::launch::async, [this, &session] { serve(session.client); });
}

std::string Agent::cause_of_loss() { return "the lab agent stopped before it answered"; }

void Agent::serve(Connection& client) {
  try {
    if (const auto request = client.receive()) {
      const auto* command = std::get_if<ExecRequest>(&*request);
      client.send(command != nullptr ? run_command(*command, client) : answer(*request, client));
    }
  } catch (const Error& error) {
    client.send(Failure{error.code(), error.what()});
  } catch (const std::exception& error) {
    client.send(Failure{ExitCode::machine, error.what()});
  }
  shutdown(client.fd(), SHUT_RDWR);
}

Message Agent::answer(const Message&, Connection&) { return {}; }
Message Agent::run_command(const ExecRequest& request, Connection& client) {
  return Exited{run_exec_session(client, {request.argv}, request.terminal)};
}

}  // namespace railyard
