#include "controller/lab/agent/ports/asic_rules.hpp"

#include <fmt/core.h>

#include "common/text.hpp"
#include "controller/lab/agent/datapath/messages.hpp"
#include "controller/switch/packet.hpp"

namespace railyard {
namespace {

// Packets are held only as they leave a node, because Soft-RoCE no longer owns them by then. The
// queue has no `bypass` flag, so nothing passes without the model. The `accept` lines exempt the
// same control traffic as a tc port does: BGP, BFD, OSPF and neighbour discovery. ARP and LLDP are
// not IP, and never reach this chain.
constexpr const char* common_rules = R"(
table inet railyard
delete table inet railyard
table inet railyard {{
  chain hold {{
    type filter hook postrouting priority 400
    oifname != {{ "{ports}" }} accept
    udp dport {roce} queue num {queue}
    tcp dport 179 accept
    tcp sport 179 accept
    udp dport 3784 accept
    meta l4proto 89 accept
    ip6 daddr ff00::/8 accept
    icmpv6 type 132-139 accept
    queue num {queue}
  }}
  {own}
}}
)";

// A verdict cannot change a header without copying the whole packet. So the model only sets a
// firewall mark, and these rules turn that into ECN's congestion mark.
constexpr const char* switch_rules = R"(
  chain congested {{
    ip ecn set ce
    ip6 ecn set ce
  }}
  chain released {{
    type filter hook postrouting priority 401
    meta mark {mark} goto congested
  }})";

// An arriving CNP is dropped: the model's raw socket has already seen it, and Soft-RoCE does not
// know its opcode.
constexpr const char* nic_rules = R"(
  chain remark {{
  }}
  chain arrive {{
    type filter hook prerouting priority -400
    udp dport {roce} @th,64,8 {cnp} drop
    udp dport {roce} iifname != {{ "{ports}" }} goto remark
  }})";

}  // namespace

std::string asic_rules(const std::vector<std::string>& ports, bool is_nic) {
  const std::string names = join(ports, "\", \"");
  const std::string own =
      is_nic ? fmt::format(nic_rules, fmt::arg("roce", asic::roce_udp_port),
                           fmt::arg("cnp", asic::cnp_opcode), fmt::arg("ports", names))
             : fmt::format(switch_rules, fmt::arg("mark", datapath::congestion_mark));
  return fmt::format(common_rules, fmt::arg("ports", names), fmt::arg("roce", asic::roce_udp_port),
                     fmt::arg("queue", datapath::queue_number), fmt::arg("own", own));
}

std::string dscp_rules(int planned, int actual) {
  std::string rules = "flush chain inet railyard remark\n";
  if (actual != planned) {
    for (const char* family : {"ip", "ip6"}) {
      rules += fmt::format("add rule inet railyard remark {0} dscp {1} {0} dscp set {2}\n", family,
                           planned, actual);
    }
  }
  return rules;
}

}  // namespace railyard
