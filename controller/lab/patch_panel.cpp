#include "controller/lab/patch_panel.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "common/text.hpp"
#include "controller/system/fd.hpp"

namespace railyard {
namespace {

std::vector<Cable> cables_not_in(const std::vector<Cable>& cables,
                                 const std::vector<Cable>& others) {
  std::vector<Cable> result;
  std::copy_if(cables.begin(), cables.end(), std::back_inserter(result), [&](const Cable& cable) {
    return far_end(*find_cable(others, cable.a), cable.a) != cable.b;
  });
  return result;
}

}  // namespace

PatchPanel::PatchPanel(const Fabric& fabric, Nodes& nodes, bool shaped)
    : fabric_(fabric), nodes_(nodes), shaped_(shaped), wiring_{fabric.cables} {
  rewire(wiring_under(fabric, {}), 0);
}

bool PatchPanel::rewire(Wiring wanted, std::uint64_t seed) {
  const auto removed = cables_not_in(wiring_.cables, wanted.cables);
  const bool carriers_change = !removed.empty() || wanted.down != wiring_.down;
  for (auto saved = before_down_.begin(); saved != before_down_.end();) {
    const Port& port = saved->first;
    if (wanted.down.contains(port) && find_cable(removed, port) == nullptr) {
      ++saved;
    } else {
      restore_port(nodes_.at(port.node), saved->second);
      saved = before_down_.erase(saved);
    }
  }
  recable(removed, cables_not_in(wanted.cables, wiring_.cables));
  std::map<std::string, Lines> taken_down;
  for (const Port& port : wanted.down) {
    if (!before_down_.contains(port)) {
      before_down_[port] = save_port(nodes_.at(port.node), port.name);
      taken_down[port.node].push_back(fmt::format("link set dev {} down", port.name));
    }
  }
  for (const auto& [node, lines] : taken_down) {
    run_batch({"ip"}, nodes_.at(node).pid, lines);
  }
  if (shaped_) {
    shape(wanted, seed);
  }
  wiring_ = std::move(wanted);
  return carriers_change;
}

void PatchPanel::recable(const std::vector<Cable>& removed, const std::vector<Cable>& added) {
  if (removed.empty()) {
    return;
  }
  accumulate(unplugged_, counters_of(removed));
  std::map<Port, PortSettings> saved;
  for (const Cable& cable : removed) {
    for (const Port& port : {cable.a, cable.b}) {
      saved[port] = save_port(nodes_.at(port.node), port.name);
      wiring_.egress.erase(port);
    }
  }
  for (const Cable& cable : removed) {
    run_batch({"ip"}, nodes_.at(cable.a.node).pid, {"link del dev " + cable.a.name});
  }
  const auto end = [&](const Port& port) {
    const Interface& interface = saved.at(port).interface;
    return VethEnd{port.name, nodes_.at(port.node).pid, interface.mac, interface.mtu};
  };
  Lines lines;
  for (const Cable& cable : added) {
    lines.push_back(veth_line(end(cable.a), end(cable.b)));
  }
  run_batch({"ip"}, std::nullopt, lines);
  for (const auto& [port, settings] : saved) {
    restore_port(nodes_.at(port.node), settings);
  }
}

void PatchPanel::shape(const Wiring& wanted, std::uint64_t seed) {
  std::map<std::string, std::vector<Port>> changed;
  for (const auto& [port, egress] : wanted.egress) {
    if (const auto now = wiring_.egress.find(port);
        now == wiring_.egress.end() || now->second != egress) {
      changed[port.node].push_back(port);
    }
  }
  for (const auto& [name, ports] : changed) {
    RunningNode& node = nodes_.at(name);
    const auto interfaces = node.netlink.interfaces();
    const bool is_host = find_node(fabric_, name)->role == Role::host;
    const auto in_lab_time = [&](const Port& port) {
      return dilate(wanted.egress.at(port), fabric_.dilation);
    };
    Lines lines;
    for (const Port& port : ports) {
      const TcPort tc{port.name, interfaces.at(port.name).mtu, is_host,
                      is_host ? std::nullopt : fabric_.buffer};
      const BitRate rate = in_lab_time(port).rate;
      const Lines more =
          wiring_.egress.contains(port) ? Lines{change_tc_rate(tc, rate)} : build_tc_port(tc, rate);
      lines.insert(lines.end(), more.begin(), more.end());
    }
    run_batch({"tc"}, node.pid, lines);
    for (const Port& port : ports) {
      change_tc_netem(node.netlink, interfaces.at(port.name).index, in_lab_time(port),
                      stable_hash(fmt::format("{} {}", seed, to_string(port))));
    }
  }
}

std::map<std::string, PatchPanel::KernelView> PatchPanel::look() {
  std::map<std::string, KernelView> views;
  for (auto& [name, node] : nodes_) {
    views[name] = {node.netlink.interfaces(), node.netlink.qdiscs()};
  }
  return views;
}

bool PatchPanel::confirm(const std::vector<Port>& ports) {
  auto views = look();
  return std::all_of(ports.begin(), ports.end(), [&](const Port& port) {
    const Cable& cable = *find_cable(wiring_.cables, port);
    const Port& peer = far_end(cable, port);
    const Interface& interface = views[port.node].interfaces[port.name];
    return interface.peer_index == views[peer.node].interfaces[peer.name].index &&
           interface.carrier != wiring_.down.contains(cable.b) &&
           (!shaped_ || tc_port_matches(views[port.node].qdiscs, interface.index,
                                        dilate(wiring_.egress.at(port), fabric_.dilation)));
  });
}

std::vector<LinkCounters> PatchPanel::counters_of(const std::vector<Cable>& cables) {
  auto views = look();
  std::vector<LinkCounters> rows;
  for (const Cable& cable : cables) {
    for (const Port& port : {cable.a, cable.b}) {
      KernelView& view = views[port.node];
      if (const Qdisc* queue = data_queue(view.qdiscs, view.interfaces[port.name].index)) {
        rows.push_back({port, far_end(cable, port), queue->bytes, queue->packets, queue->drops});
      }
    }
  }
  return rows;
}

std::vector<LinkCounters> PatchPanel::counters() {
  auto rows = counters_of(wiring_.cables);
  accumulate(rows, unplugged_);
  return rows;
}

void PatchPanel::drain(Seconds timeout) {
  const auto holds_packets = [](auto& entry) {
    const auto qdiscs = entry.second.netlink.qdiscs();
    return std::any_of(qdiscs.begin(), qdiscs.end(),
                       [](const Qdisc& qdisc) { return qdisc.backlog > Bytes{}; });
  };
  for (const Deadline deadline(timeout);
       std::any_of(nodes_.begin(), nodes_.end(), holds_packets) && !deadline.passed();) {
    std::this_thread::sleep_for(Seconds{0.5});
  }
}

}  // namespace railyard
