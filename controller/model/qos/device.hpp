// What a QoS file says about a switch or a NIC, in terms that all vendors share: a packet gets a
// traffic class, and the class has an egress queue and perhaps a PFC priority.
#pragma once

#include <array>
#include <bitset>
#include <set>

#include "controller/model/fabric/qos.hpp"

namespace railyard::qos {

inline constexpr int dscp_count = 64;
/// SONiC numbers classes and queues beyond the eight priorities.
inline constexpr int class_count = 16;
/// Stands for the PCP of a frame without a VLAN tag.
inline constexpr int untagged = priority_count;

/// The PCP, or the class, that a DSCP has by default: the top three of its six bits.
constexpr int top_bits(int dscp) { return dscp / 8; }

/// A value that is an assumed default until the file states it.
template <typename Type>
struct Setting {
  Type value{};
  bool assumed = true;

  void state(Type stated) { *this = {std::move(stated), false}; }
  bool operator==(const Setting&) const = default;
};

enum class Trust { dscp, pcp, none };

/// A class of a policy map.
struct Rule {
  std::string name;
  std::bitset<dscp_count> dscps = ~0ULL;
  std::bitset<untagged + 1> pcps = ~0ULL;
  std::optional<int> traffic_class;  ///< If absent, the trusted field decides.
  bool operator==(const Rule&) const = default;
};

struct Thresholds {
  std::optional<Bytes> xoff;
  std::optional<Bytes> xon;
  std::optional<Bytes> headroom;
  bool dynamic = false;  ///< `xoff` holds for one congested port, and falls as the pool fills.
  bool operator==(const Thresholds&) const = default;
};

struct TrafficClass {
  Setting<int> queue;
  int priority = 0;  ///< The one that its pause frames name.
  Thresholds thresholds;
  bool operator==(const TrafficClass&) const = default;
};

struct Wred {
  Bytes kmin;
  Bytes kmax;
  double pmax = 1;
  bool operator==(const Wred&) const = default;
};

struct Share {
  bool strict = false;
  std::optional<int> weight;  ///< If absent, the device decides.
  bool operator==(const Share&) const = default;
};

struct Queue {
  Setting<Share> share;
  Setting<std::optional<Wred>> ecn;
  bool drops_early = false;  ///< WRED that drops instead of marking.
  bool operator==(const Queue&) const = default;
};

struct PortQos {
  /// Each DSCP has the class of its top three bits, and each class the queue of its number.
  PortQos();

  std::vector<Rule> rules;  ///< The first that matches goes before `trust`.
  Setting<Trust> trust;
  std::array<Setting<int>, dscp_count> by_dscp;
  std::array<Setting<int>, priority_count> by_pcp;
  Setting<int> default_class;
  bool may_be_tagged = true;
  std::array<TrafficClass, class_count> classes;
  std::array<Queue, class_count> queues;

  Setting<std::set<int>> pfc;
  /// Why PFC, though the file asks for it, does not work here.
  std::string pfc_obstacle;
  Setting<std::optional<Seconds>> watchdog;
  std::optional<Seconds> watchdog_restore;

  std::optional<BitRate> rate;
  std::optional<double> cable_metres;
  std::optional<int> mtu;

  // What a NIC sends.
  std::optional<int> roce_dscp;
  std::optional<int> cnp_dscp;
  std::set<int> without_dcqcn;  ///< Priorities.

  /// Its ECN comes with every port of the switch, and is no sign that it carries RoCE.
  bool ecn_is_common = false;

  /// Whether the file gives it PFC or ECN, which tells RoCE's ports from a switch's others.
  [[nodiscard]] bool is_tuned() const;
  bool operator==(const PortQos&) const = default;
};

/// Ports that are configured alike.
struct PortGroup {
  std::vector<std::string> ports;
  PortQos qos;
};

struct UnmodelledLine {
  int line = 0;  ///< 0 in JSON.
  std::string text;
};

/// One of Railyard's profiles describes switches and NICs alike.
enum class Role { network_switch, nic, profile };

struct Device {
  std::string name;  ///< For messages.
  std::string file;
  std::string format;
  Role role = Role::network_switch;
  std::vector<PortGroup> groups;
  bool classifies = true;  ///< False for a file that holds only buffers.
  std::optional<Bytes> buffer;
  std::vector<std::string> assumptions;
  std::vector<std::string> undefined;  ///< What the file uses and does not define.
  std::vector<UnmodelledLine> unmodelled;

  void add_port(const std::string& port, const PortQos& qos);
  // These three ignore a repeat.
  void assume(const std::string& assumption);
  void miss(const std::string& definition);
  void skip(int line, const std::string& text);

  /// The tuned groups, or all if none is. The one with the most ports comes first.
  [[nodiscard]] std::vector<const PortGroup*> roce_groups() const;
};

/// Where a packet goes on a port.
struct Landing {
  Setting<int> traffic_class;
  std::string reason;  ///< "the DSCP map", or a rule's name.
  bool needs_tag = false;
  Setting<int> queue;
  int priority = 0;
  bool lossless = false;
};

Landing land(const PortQos& port, int dscp, int pcp);

/// "Ethernet0, Ethernet4 and 62 more"
std::string describe_ports(const std::vector<std::string>& ports);
/// "3, 24-31", or "none"
std::string describe_numbers(const std::set<int>& numbers);

}  // namespace railyard::qos
