// Each port of an emulated host has an RDMA device, which is Soft-RoCE, the kernel's software NIC.
// From Linux 7.1 the device sits on the port itself (real_ports.cpp). Older kernels, which only
// `--on host` meets, need a stand-in for the port (shadow_ports.cpp). This interface hides which.
#pragma once

#include <cstdlib>
#include <memory>

#include "controller/lab/agent/nodes/nodes.hpp"
#include "controller/lab/protocol/messages.hpp"
#include "controller/system/files.hpp"

namespace railyard {

/// The bytes of the Ethernet frames that one RDMA device has sent and received.
struct DeviceTraffic {
  Bytes sent;
  Bytes received;
};

/// The routing tables from this number on are Railyard's own, and not the host's.
inline constexpr std::uint32_t first_own_table = 0x52000000;

class RdmaDevices {
 public:
  virtual ~RdmaDevices() = default;

  /// Puts the devices to work, once routing has converged and the ports have their addresses. It
  /// returns the devices' names, in the order of `ports`.
  virtual std::vector<std::string> connect(const std::vector<HostPort>& ports) = 0;
  /// Catches up with the hosts' ports after a fault has moved a cable or changed an MTU.
  virtual void follow_ports() = 0;
  /// Catches up with the routes that hosts have learned since `connect`.
  virtual void follow_routes() {}
  /// Returns the totals of the device with this index, or nothing if the kernel keeps none.
  virtual std::optional<DeviceTraffic> traffic(std::size_t index) = 0;
  /// Returns the folder in /sys that has the GID table and counters of the device with this index.
  [[nodiscard]] virtual fs::path port_folder(std::size_t index) const = 0;
  /// Returns the hardware counter of this name, or nothing if the device has no such counter.
  [[nodiscard]] std::optional<std::uint64_t> counter(std::size_t index, const char* name) const {
    const auto text = try_read_file(port_folder(index) / "hw_counters" / name);
    return text ? std::optional(std::strtoull(text->c_str(), nullptr, 10)) : std::nullopt;
  }
  /// Returns true if RoCE packets pass through their host's own routes and firewall.
  [[nodiscard]] virtual bool obey_their_hosts() const { return false; }
  /// Returns true if each device can be seen only from its own host's network namespace.
  [[nodiscard]] virtual bool are_private() const { return false; }
};

/// Returns the kind of devices that suits the running kernel.
std::unique_ptr<RdmaDevices> make_rdma_devices(const StartRequest& request, Nodes& nodes);
std::unique_ptr<RdmaDevices> make_real_ports(const StartRequest& request, Nodes& nodes);
std::unique_ptr<RdmaDevices> make_shadow_ports(const std::string& lab, Nodes& nodes);
/// Removes what shadow ports leave outside the nodes. It finds that by name, so it also cleans up
/// after a process that was killed.
void remove_shadow_ports(const std::string& lab);

/// Returns a name of at most 15 characters for the lab's host port with this index, which no other
/// lab uses. Without an index, it returns the part that all of the lab's names start with.
std::string short_port_name(const std::string& lab, std::optional<std::size_t> index = {});
/// Returns the name for a port's device, such as "demo-h1-r0a".
std::string rdma_device_name(const std::string& lab, const Port& port, std::size_t index);
/// Returns the folder of a device's port, relative to /sys.
fs::path rdma_port_folder(const std::string& device);
/// Lets programs inside the node open the device, which `sysfs` must show. libibverbs lists only
/// the devices that have a file in /dev, so a host sees just its own.
void show_device_inside(pid_t node, const std::string& device, const fs::path& sysfs);

}  // namespace railyard
