// Owns one lab and serves requests about it, in the sandbox's guest or in the caller's process.
#pragma once

#include <atomic>
#include <future>
#include <list>
#include <memory>
#include <mutex>

#include "controller/lab/protocol/client.hpp"

namespace railyard {

class Lab;

/// Destruction hangs up on every client and removes the lab.
class Agent final : public OwnedAgent {
 public:
  Agent();
  ~Agent() override;

  /// Serves the socket on a thread of its own. Only users' commands run beside other requests.
  void attach(Fd socket) override;
  std::string cause_of_loss() override;
  /// Whether a request other than a user's command is in progress.
  [[nodiscard]] bool working() const { return working_ > 0; }

 private:
  struct Session {
    Connection client;
    std::future<void> served;
  };

  void serve(Connection& client);
  Message answer(const Message& request, Connection& client);
  Message run_command(const ExecRequest& request, Connection& client);
  Lab& lab();

  std::mutex turn_;
  std::unique_ptr<Lab> lab_;
  std::atomic<bool> started_ = false;
  std::atomic<int> working_ = 0;
  std::list<Session> sessions_;
};

}  // namespace railyard
