// Lossless RoCE works only if every switch and NIC agrees on its DSCP, priority, PFC and ECN. A
// review follows a RoCE packet and a congestion notification packet (CNP) through each device's
// configuration, and reports where they would be dropped, starved or never marked.
#pragma once

#include "controller/model/observation/finding.hpp"
#include "controller/model/qos/device.hpp"

namespace railyard::qos {

/// What the user gave on the command line of `railyard qos`. Each value overrides what the files
/// say.
struct Given {
  std::optional<int> roce_dscp;
  std::optional<int> cnp_dscp;
  std::optional<BitRate> rate;
  std::optional<double> cable_metres;
};

/// The DSCP and the PCP (VLAN priority) that some senders put on their RoCE packets and on their
/// CNPs.
struct Traffic {
  Setting<int> dscp;
  Setting<int> cnp_dscp;
  int pcp = 0;
  int cnp_pcp = 0;
  std::vector<std::string> senders;
  std::string dscp_source;  ///< The flag or the NIC's setting that gives `dscp`.
};

/// How one group of a device's ports treats one kind of Traffic. `roce` and `cnp` give the class
/// and queue that each sort of packet gets there.
struct Passage {
  const Device* device = nullptr;
  const PortGroup* group = nullptr;
  Traffic traffic;
  Landing roce;
  Landing cnp;
  /// This is false, and the checks are skipped, for ports that seem not to be meant for RoCE.
  bool checked = true;

  [[nodiscard]] const PortQos& port() const { return group->qos; }
  [[nodiscard]] const Queue& queue() const { return port().queues.at(roce.queue.value); }
  [[nodiscard]] const Queue& cnp_queue() const { return port().queues.at(cnp.queue.value); }
  [[nodiscard]] const Thresholds& thresholds() const {
    return port().classes.at(roce.traffic_class.value).thresholds;
  }
};

struct Remark {
  std::string check;  ///< The name of the check, such as "lossy_queue", for scripts to match.
  Finding finding;
};

struct Review {
  std::vector<Traffic> traffic;
  std::vector<Passage> passages;
  std::vector<Remark> findings;
  std::vector<Remark> notes;  ///< Remarks on what may be intended, or could not be checked.
};

/// Reviews the devices together. The result points into `devices`, which must outlive it.
Review review(const std::vector<Device>& devices, const Given& given = {});

}  // namespace railyard::qos
