#include "controller/lab/agent/ports/asic_rules.hpp"

#include <fmt/core.h>

#include "common/text.hpp"
#include "controller/lab/agent/datapath/messages.hpp"
#include "controller/switch/packet.hpp"

namespace railyard {
namespace {

// Packets are held as they leave a node. The queue has no `bypass` flag, so nothing passes without
// the model. The `accept` lines exempt the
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
// firewall mark, and these rules turn that into ECN's congestion mark. `ip6 ecn set ce` would write
// the header's second byte alone, which Linux 7.3 silently refuses, so that rule writes two bytes.
constexpr const char* switch_rules = R"(
  chain congested {{
    ip ecn set ce
    meta nfproto ipv6 @nh,0,16 set @nh,0,16 | 0x30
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
  }}
  chain leave {{
    type filter hook postrouting priority 399
    udp dport {roce} goto remark
  }})";

// Soft-RoCE keeps a claim on each packet that it sends, until the packet is freed. A queue pair
// that is destroyed waits only so long for its packets, and the kernel can panic if one outlives
// it, as happens on a paused port. So a copy travels in the packet's place, before the host's own
// firewall sees either. The original goes to a queue that nobody reads. That frees it without the
// error that `drop` would return to the queue pair.
constexpr const char* copy_rules = R"(
table {family} railyard
delete table {family} railyard
table {family} railyard {{
  chain copy {{
    type filter hook output priority -450
    udp dport {roce} meta mark != {copy} meta mark set {copy} \
      dup to rt {family} nexthop device meta oif queue num {unread}
  }}
}}
)";
constexpr int copy_mark = 0x52790000;
constexpr int unread_queue = 65535;

}  // namespace

std::string asic_rules(const std::vector<std::string>& ports, bool is_nic) {
  const std::string names = join(ports, "\", \"");
  const std::string own =
      is_nic ? fmt::format(nic_rules, fmt::arg("roce", asic::roce_udp_port),
                           fmt::arg("cnp", asic::cnp_opcode))
             : fmt::format(switch_rules, fmt::arg("mark", datapath::congestion_mark));
  std::string rules =
      fmt::format(common_rules, fmt::arg("ports", names), fmt::arg("roce", asic::roce_udp_port),
                  fmt::arg("queue", datapath::queue_number), fmt::arg("own", own));
  for (const std::string& family : is_nic ? Names{"ip", "ip6"} : Names{}) {
    rules +=
        fmt::format(copy_rules, fmt::arg("family", family), fmt::arg("roce", asic::roce_udp_port),
                    fmt::arg("copy", copy_mark), fmt::arg("unread", unread_queue));
  }
  return rules;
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
