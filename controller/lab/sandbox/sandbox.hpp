// A QEMU guest with no network card, that hosts the lab agent.
#pragma once

#include <mutex>
#include <thread>
#include <vector>

#include "controller/lab/protocol/client.hpp"
#include "controller/lab/sandbox/guest_image.hpp"
#include "controller/lab/sandbox/monitor.hpp"
#include "controller/lab/sandbox/snapshot.hpp"

namespace railyard {

class Multiplexer;
class Pacer;

/// In virtual time the guest is frozen while nothing is connected to it. Destruction kills it.
class Sandbox final : public OwnedAgent {
 public:
  /// While only users' commands run, a `paced` guest's clock is held back to the wall clock.
  explicit Sandbox(const GuestImage& image, bool paced = false);
  /// The guest stands still until its first request is in its memory. So the host's load has no say
  /// in when, on the guest's clock, that work begins.
  explicit Sandbox(const Snapshot& snapshot, bool paced = false);
  ~Sandbox() override;

  void attach(Fd socket) override;
  Connection open(const Message& request) override;
  /// What became of the guest, with the end of its console.
  std::string cause_of_loss() override;
  [[nodiscard]] bool panicked() const override;
  /// Becomes readable when the guest is gone.
  [[nodiscard]] int exit_event() const { return qemu_->exit_event(); }
  /// Waits for the answer to the image's request, and ends the guest.
  std::pair<Message, Snapshot> save(const Progress& progress);

 private:
  struct Arrival {
    Fd socket;
    std::string request;
  };

  void start_qemu(MachineFiles files);
  void arrive(Arrival arrival);
  void supervise(bool paced, Fd agreed);
  /// Gives the guest's fate, which is empty if it is to be saved.
  std::string watch_over(Multiplexer& multiplexer, Pacer& pacer);
  void wake_with_first_request(Multiplexer& multiplexer);
  void admit_arrivals(Multiplexer& multiplexer);

  Machine machine_;
  std::optional<Connection> built_in_;  ///< For the answer to the image's request.
  Fd memory_;                           ///< Of a guest that will be saved.
  Fd line_;
  Fd guests_line_;  ///< Of one that has yet to wake: it shows what QEMU has not read.
  Fd console_ = make_memory_file();
  Pipe wake_ = make_pipe();
  Pipe stop_ = make_pipe();
  Pipe ended_ = make_pipe();  ///< Closed as the supervisor ends.
  std::optional<Process> qemu_;
  std::optional<Monitor> monitor_;
  std::mutex mutex_;
  std::vector<Arrival> arrivals_;
  std::string fate_;         ///< Empty while the guest lives.
  std::jthread supervisor_;  ///< Last, so that it ends before the other members do.
};

}  // namespace railyard
