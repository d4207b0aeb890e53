// A QEMU guest in virtual time, with no network card, that hosts the lab agent.
#pragma once

#include <atomic>
#include <mutex>
#include <thread>
#include <vector>

#include "controller/protocol/client.hpp"
#include "controller/sandbox/guest_image.hpp"
#include "controller/system/process.hpp"

namespace railyard {

struct SandboxOptions {
  GuestContents contents;
  Bytes memory = 1_GiB;  ///< For the lab; room for the guest's files is added.
  /// Lets programs inside nodes open RDMA devices, at a cost that grows with nodes times devices.
  bool share_rdma_devices = false;
  /// While only users' commands run, hold the guest's clock back to the wall clock.
  bool paced = false;
};

/// The guest is frozen while nothing is connected to it, and killed on destruction.
class Sandbox final : public OwnedAgent {
 public:
  explicit Sandbox(const SandboxOptions& options);
  ~Sandbox() override;

  void attach(Fd socket) override;
  /// What became of the guest, with the end of its console.
  std::string cause_of_loss() override;
  /// Becomes readable when the guest is gone.
  [[nodiscard]] int exit_event() const { return qemu_->exit_event(); }

 private:
  void supervise(Fd line, bool paced);
  std::vector<Fd> take_arrivals();

  Fd console_ = make_memory_file();
  Pipe wake_ = make_pipe();
  std::optional<Process> qemu_;
  std::mutex mutex_;
  std::vector<Fd> arrivals_;
  std::string fate_;  ///< Empty while the guest lives.
  std::atomic<bool> stopping_ = false;
  std::thread supervisor_;
};

}  // namespace railyard
