// This fault takes a cable down for the first half of each period, and up for the second.
#include <fmt/core.h>

#include "controller/lab/agent/faults/active_faults.hpp"
#include "controller/lab/agent/ports/port_settings.hpp"
#include "controller/system/worker.hpp"

namespace railyard {
namespace {

class FlapFault final : public ActiveFault {
 public:
  FlapFault(const Port& end, pid_t node, Seconds period)
      : node_(node), settings_(save_port(node_, end.name)) {
    take_down();
    went_down_ = !node_.netlink.interfaces().at(end.name).carrier;
    worker_.emplace([this, period](int stop) {
      for (bool up = true; !wait_readable(stop, period / 2); up = !up) {
        up ? restore_port(node_, settings_) : take_down();
      }
    });
  }

  bool confirm() override { return went_down_; }

  std::string heal() override {
    std::string failure = worker_->stop();
    restore_port(node_, settings_);
    return failure;
  }

 private:
  void take_down() const {
    run_batch({"ip"}, node_.pid, {fmt::format("link set dev {} down", settings_.name)});
  }

  RunningNode node_;  ///< A separate object, since a netlink socket serves only one thread.
  PortSettings settings_;
  bool went_down_ = false;
  std::optional<Worker> worker_;
};

}  // namespace

std::unique_ptr<ActiveFault> start_flap(const Fault& fault, const LabParts& lab) {
  const Port& end = find_cable(lab.wiring.cables, fault.links.front())->b;
  return std::make_unique<FlapFault>(end, lab.nodes.at(end.node).pid, fault.period);
}

}  // namespace railyard
