// Under "class-of-service", Junos defines named objects, which refer to each other and which ports
// then use. Packets are sorted into forwarding classes. In a Device, such a class has the number of
// its queue.
#pragma once

#include "controller/input/qos/lines.hpp"

namespace railyard::qos {

class JunosObjects {
 public:
  explicit JunosObjects(Device& device) : device_(device) {}

  /// Adds a statement that stands under "class-of-service", given without that word.
  void add(const Line& line);
  /// Returns the statements of an object such as "schedulers s1". If the file lacks it, the name is
  /// added to Device::undefined.
  const std::vector<Line>& use(const std::string& name);
  /// Records the objects that nothing has used as not modelled.
  void skip_unused() const;

  /// `type` is "dscp" or "ieee-802.1", and the name "default" stands for the switch's own.
  void read_classifier(const std::string& type, const std::string& name, PortQos& port);
  void read_scheduler_map(const std::string& name, PortQos& port);
  /// Applies a congestion notification profile to a port that already has its classifiers.
  void read_pfc(const std::string& name, PortQos& port);

 private:
  struct ForwardingClass {
    Setting<int> queue;
    bool no_loss = false;
    std::optional<int> pfc_priority;
  };

  /// The code points for which a congestion notification profile turns PFC on.
  struct PausedPoints {
    std::set<int> dscps;
    std::set<int> pcps;
  };

  Setting<int> queue_of(const std::string& name);
  std::optional<Wred> read_drop_profile(const std::string& name);
  void read_scheduler(const std::string& name, bool no_loss, Queue& queue);
  void apply_pfc(const PausedPoints& paused, PortQos& port);

  Device& device_;
  std::map<std::string, ForwardingClass> classes_{{"best-effort", {{0}}},
                                                  {"fcoe", {{3}, true}},
                                                  {"no-loss", {{4}, true}},
                                                  {"network-control", {{7}}},
                                                  {"mcast", {{8}}}};
  std::set<std::string> configured_;  ///< The forwarding classes that the file configures.
  std::map<std::string, std::vector<Line>> objects_;
  std::set<std::string> used_;
};

}  // namespace railyard::qos
