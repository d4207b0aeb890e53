// Reads a network namespace's state. Starting `ip` for each look would be too slow in the sandbox.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/units.hpp"

struct mnl_socket;
struct nlmsghdr;

namespace railyard {

struct Interface {
  int index = 0;
  std::string mac;
  int mtu = 0;
  bool carrier = false;
  int peer_index = 0;                  ///< Of the other end of a veth, in its own namespace.
  std::string master;                  ///< The bridge, bond or VRF that it belongs to.
  std::vector<std::string> addresses;  ///< Of global scope, with prefix lengths.
  int carrier_changes = 0;
  Bytes received;
  Bytes sent;
};

struct NextHop {
  std::string gateway;  ///< Empty on a connected route.
  std::string interface;
};

struct Route {
  int family = 0;
  std::uint32_t table = 0;
  std::string destination;  ///< "10.1.0.0/16"
  int protocol = 0;
  int type = 0;
  std::uint32_t metric = 0;
  std::string source;
  std::vector<NextHop> next_hops;  ///< In the kernel's order, which ECMP hashing depends on.
};

struct Netem {
  Seconds delay{};
  Seconds jitter{};
  double loss = 0;  ///< A share, from 0 to 1.
};

struct Qdisc {
  int interface_index = 0;
  std::uint32_t handle = 0;
  Bytes bytes;
  std::uint64_t packets = 0;
  std::uint64_t drops = 0;
  Bytes backlog;
  BitRate rate;  ///< Of a tbf.
  Netem netem;
};

/// A UDP packet that arrives at a router.
struct RouteQuestion {
  int interface_index = 0;
  std::string source;
  std::string destination;
  int source_port = 0;
  int destination_port = 0;
};

class Netlink {
 public:
  /// For the network namespace of the process, or else for this thread's.
  explicit Netlink(std::optional<pid_t> pid = std::nullopt);

  std::map<std::string, Interface> interfaces();
  /// IPv4 and IPv6, from every table.
  std::vector<Route> routes();
  /// The index of the interface that it would leave by, as `ip route get` tells. Absent if none.
  std::optional<int> route_of(const RouteQuestion& packet);
  std::vector<Qdisc> qdiscs();
  /// Debian 12's `tc` cannot pass the seed. Kernels before 6.6 ignore it.
  void change_netem(int interface_index, std::uint32_t handle, const Netem& netem,
                    std::uint64_t seed);

 private:
  /// Gives the kernel's error as a negative number, and leaves it in errno.
  int exchange(nlmsghdr* request, const std::function<void(const nlmsghdr*)>& on_reply);
  void dump(std::uint16_t type, std::size_t header_size,
            const std::function<void(const nlmsghdr*)>& on_reply);
  std::map<int, std::string> read_links(std::map<std::string, Interface>& interfaces);

  std::unique_ptr<mnl_socket, int (*)(mnl_socket*)> socket_;
};

/// Whether the address lies within "10.1.0.0/16", in the same family.
bool prefix_covers(const std::string& prefix, const std::string& address);
inline bool is_ipv6(const std::string& address) { return address.find(':') != std::string::npos; }

}  // namespace railyard
