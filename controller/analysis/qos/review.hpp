// Lossless RoCE works only if every switch and NIC agrees on its DSCP, priority, PFC and ECN. A
// review follows a RoCE packet and a CNP through each device's configuration, and reports where
// they would be dropped, starved or never marked.
#pragma once

#include "controller/model/observation/finding.hpp"
#include "controller/model/qos/device.hpp"

namespace railyard::qos {

/// What the user gave on the command line. Each value overrides what the files say.
struct Given {
  std::optional<int> roce_dscp;
  std::optional<int> cnp_dscp;
  std::optional<BitRate> rate;
  std::optional<double> cable_metres;
};

/// What one kind of sender puts on the wire.
struct Traffic {
  Setting<int> dscp;
  Setting<int> cnp_dscp;
  int pcp = 0;
  int cnp_pcp = 0;
  std::vector<std::string> senders;
};

/// One kind of traffic on one group of ports. It points into the devices.
struct Passage {
  const Device* device = nullptr;
  const PortGroup* group = nullptr;
  Traffic traffic;
  Landing roce;
  Landing cnp;
  bool checked = true;  ///< False on ports that seem not to be meant for RoCE.

  [[nodiscard]] const PortQos& port() const { return group->qos; }
  [[nodiscard]] const Queue& queue() const { return port().queues.at(roce.queue.value); }
  [[nodiscard]] const Queue& cnp_queue() const { return port().queues.at(cnp.queue.value); }
  [[nodiscard]] const Thresholds& thresholds() const {
    return port().classes.at(roce.traffic_class.value).thresholds;
  }
};

struct Remark {
  std::string check;  ///< A name for scripts, such as "lossy_queue".
  Finding finding;
};

struct Review {
  std::vector<Traffic> traffic;
  std::vector<Passage> passages;
  std::vector<Remark> findings;
  std::vector<Remark> notes;  ///< What may well be intended, or could not be checked.
};

/// The result points into `devices`.
Review review(const std::vector<Device>& devices, const Given& given = {});

}  // namespace railyard::qos
