// Reads a NIC's settings from the output of mlnx_qos. The output may stand alone, or in a terminal
// session with the commands that set RoCE's traffic class.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "common/numbers.hpp"
#include "common/text.hpp"
#include "controller/input/qos/vendors.hpp"

namespace railyard::qos {
namespace {

struct Nic {
  std::string name;
  PortQos port;
  std::optional<int> forced_tos;  ///< The device's traffic_class, which overrides `asked_tos`.
  std::optional<int> asked_tos;   ///< The traffic class that RDMA CM or NCCL asks for.
  std::string asker;              ///< The setting that gave `asked_tos`.
  /// The DCQCN roles ("np" or "rp") that are switched off, each with its priority.
  std::set<std::pair<std::string, int>> ecn_off;
  bool printed = false;  ///< mlnx_qos has printed this NIC's state since the last command.
};

std::size_t find_ending(const Line& line, std::string_view ending) {
  return std::ranges::find_if(line.words,
                              [&](const auto& word) { return word.ends_with(ending); }) -
         line.words.begin();
}

class MlnxReader {
 public:
  explicit MlnxReader(Device& device) : device_(device) {}

  void read(const std::vector<Line>& lines) {
    // In a session "#" is root's prompt, and in a script it begins a comment.
    const bool is_script = lines.at(0).text.starts_with("#!");
    for (const Line& whole : lines) {
      if (is_script && whole.text.starts_with('#')) {
        continue;
      }
      const Line line = split_at(whole, ":=,%'\";>|");
      const auto awaited = std::exchange(awaited_, nullptr);
      if (awaited && line.words.size() == 1 && to_number<int>(line.word(0))) {
        awaited(line, 0);
      } else if (!read_command(line) && !read_output(line) && !read_knob(line) && is_qos(line)) {
        skip(device_, line);
      }
    }
    for (Nic& each : nics_) {
      finish(each);
    }
  }

 private:
  using Setter = std::function<void(const Line&, std::size_t)>;

  static bool is_qos(const Line& line) {
    return std::ranges::any_of(
        std::array{"ecn", "roce_", "buffer size", "cc_params", "ethtool -A", "mlxconfig", "mlxreg",
                   "dcb ", "DCBX mode: Firmware"},
        [&](const char* part) { return line.text.find(part) != line.text.npos; });
  }

  Nic& nic() { return nics_[current_]; }

  void turn_to(const std::string& name) {
    auto found = std::ranges::find(nics_, name, &Nic::name);
    if (found == nics_.end()) {
      found = nic().name.empty() && !nic().printed ? nics_.begin() : nics_.emplace(nics_.end());
      found->name = name;
    }
    current_ = found - nics_.begin();
    nic().printed = false;
  }

  void read_trust(const Line& line, std::size_t index) {
    const std::string trust = lower(line.word(index));
    if (trust != "dscp" && trust != "pcp") {
      line.fail("the trust state must be dscp or pcp");
    }
    nic().port.trust.state(trust == "dscp" ? Trust::dscp : Trust::pcp);
  }

  void read_pfc(const Line& line, std::size_t first) {
    nic().port.pfc.state({});
    for (int priority = 0; priority < priority_count; ++priority) {
      if (line.number(first + priority, fmt::format("PFC for priority {}", priority), 1) == 1) {
        nic().port.pfc.value.insert(priority);
      }
    }
  }

  bool read_command(const Line& line) {
    if (line.has("configuration") && line.has("device")) {
      turn_to(line.word(line.find("device") + 1));
      return true;
    }
    const std::size_t interface = std::min(line.find("-i"), line.find("--interface")) + 1;
    if (find_ending(line, "mlnx_qos") >= interface || line.word(interface).empty()) {
      return false;
    }
    turn_to(line.word(interface));
    for (std::size_t i = 0; i + 1 < line.words.size(); ++i) {
      const std::string& option = line.word(i);
      if (!option.starts_with('-') || i + 1 == interface || i < find_ending(line, "mlnx_qos")) {
        continue;
      }
      if (line.word(i + 1).starts_with('$') ||
          !contains({"--trust", "--pfc", "-f", "--dscp2prio"}, option) ||
          line.word(i + 1) == "flush") {
        skip(device_, line);
      } else if (option == "--trust") {
        read_trust(line, i + 1);
      } else if (option != "--dscp2prio") {
        read_pfc(line, i + 1);
      } else if (line.word(i + 1) == "set") {
        nic()
            .port.by_dscp.at(line.number(i + 2, "a DSCP", 63))
            .state(line.number(i + 3, "a priority", 7));
      } else if (line.word(i + 1) == "del") {
        nic().port.by_dscp.at(line.number(i + 2, "a DSCP", 63)).state(0);
      }
    }
    return true;
  }

  bool read_output(const Line& line) {
    if (line.starts("Priority trust state")) {
      if (nic().printed) {
        turn_to(fmt::format("NIC {}", nics_.size() + 1));
      }
      nic().printed = true;
      read_trust(line, 3);
    } else if (line.starts("prio") && line.keyword(2) == "dscp") {
      for (std::size_t i = 3; i < line.words.size(); ++i) {
        nic().port.by_dscp.at(line.number(i, "a DSCP", 63)).state(line.number(1, "a priority", 7));
      }
    } else if (line.starts("Cable len")) {
      nic().port.cable_metres = line.real(2, "the cable length");
    } else if (line.starts("enabled") && to_number<int>(line.word(1))) {
      read_pfc(line, 1);
    } else if (line.starts("tc") && line.has("tsa")) {
      queue_ = line.number(1, "a traffic class", 7);
      nic().port.queues.at(*queue_).share.state(
          {line.has("strict"),
           line.has("bw") ? std::optional(line.number_after("bw", 100)) : std::nullopt});
      if (!line.has("unlimited")) {
        skip(device_, line);
      }
    } else if (lower(line.text).starts_with("priority:") && queue_) {
      nic().port.classes.at(line.number(1, "a priority", 7)).queue.state(*queue_);
    } else {
      return false;
    }
    return true;
  }

  /// If the line names a sysfs file or a setting that matters, returns a function that stores its
  /// value, and the index of that name in the line.
  std::pair<Setter, std::size_t> knob_of(const Line& line) {
    const auto into = [this](std::optional<int> Nic::* tos, const std::string& name) {
      return [this, tos, name](const Line& value, std::size_t index) {
        nic().asker = tos == &Nic::asked_tos ? name : nic().asker;
        // -1 clears the device's traffic class.
        nic().*tos = value.word(index) == "-1"
                         ? std::nullopt
                         : std::optional(value.number(index, "the traffic class", 255));
      };
    };
    for (std::size_t i = line.words.size(); i-- > 0;) {
      const std::string& word = line.word(i);
      const Names path = split(word, '/');
      if (word == "tclass" || word.ends_with("/traffic_class")) {
        return {into(&Nic::forced_tos, word), i};
      }
      if (word.ends_with("cma_roce_tos") || word.ends_with("default_roce_tos") ||
          word == "NCCL_IB_TC") {
        return {into(&Nic::asked_tos, path.back()), i};
      }
      if (word.ends_with("cnp_dscp")) {
        return {[this](const Line& value, std::size_t index) {
                  nic().port.cnp_dscp = value.number(index, "the CNPs' DSCP", 63);
                },
                i};
      }
      if (path.size() >= 3 && path[path.size() - 2] == "enable" && to_number<int>(path.back())) {
        const std::pair key{path[path.size() - 3], *to_number<int>(path.back())};
        return {[this, key](const Line& value, std::size_t index) {
                  nic().ecn_off.erase(key);
                  if (value.number(index, "the switch", 1) == 0) {
                    nic().ecn_off.insert(key);
                  }
                },
                i};
      }
    }
    return {};
  }

  /// The value follows "echo", "-t" or the name, or else stands alone on the next line.
  bool read_knob(const Line& line) {
    const auto [set, name] = knob_of(line);
    if (!set) {
      return false;
    }
    if (line.has("unset") && line.word(name) == nic().asker) {
      nic().asked_tos.reset();
      return true;
    }
    const std::size_t index = line.has("echo") ? line.find("echo") + 1
                              : line.has("-t") ? line.find("-t") + 1
                                               : name + 1;
    if (to_number<int>(line.word(index))) {
      set(line, index);
    } else if (line.has("echo") || line.word(index).starts_with('$')) {
      skip(device_, line);
    } else {
      awaited_ = set;
    }
    return true;
  }

  void finish(Nic& each) {
    PortQos& port = each.port;
    if (port.pfc.assumed && each.printed) {
      fail_at({device_.file},
              "the output of mlnx_qos ends before its PFC configuration; copy all of it");
    }
    if (port.trust.assumed) {
      port.trust.value = Trust::pcp;
    }
    if (const auto tos = each.forced_tos ? each.forced_tos : each.asked_tos) {
      port.roce_dscp = *tos / 4;
      port.roce_dscp_source = each.forced_tos ? "the device's traffic_class" : each.asker;
      if (each.asked_tos && *each.asked_tos / 4 != port.roce_dscp) {
        device_.assume(
            fmt::format("the device's traffic_class, {}, overrides the {} that is asked "
                        "for elsewhere",
                        *tos, *each.asked_tos));
      }
    } else {
      device_.assume(
          "the file sets no traffic class, so applications must ask for RoCE's DSCP "
          "(NCCL_IB_TC=106 for 26); otherwise it is 0");
    }
    for (const auto& [role, priority] : each.ecn_off) {
      port.without_dcqcn.insert(priority);
    }
    device_.add_port(each.name.empty() ? "the NIC" : each.name, port);
  }

  Device& device_;
  std::vector<Nic> nics_{1};
  std::size_t current_ = 0;
  std::optional<int> queue_;  ///< The queue whose priorities the output is listing.
  Setter awaited_;            ///< Takes a number that stands alone on the next line.
};

bool is_mlnx_qos(const Line& line) {
  return line.starts_any({"Priority trust state:", "PFC configuration:"}) ||
         (line.has("mlnx_qos") && line.text.find(" --") != std::string::npos);
}

Match recognise_mlnx_qos(const Source& source) { return source.match_syntax(is_mlnx_qos); }

void read_mlnx_qos(const Source& source, Device& device) {
  device.role = Role::nic;
  MlnxReader(device).read(source.lines);
}

}  // namespace

template <>
Vendor declare_vendor<VendorId::mlnx_qos>() {
  return {"mlnx_qos", "the output of {}", "{} output", recognise_mlnx_qos, read_mlnx_qos};
}

}  // namespace railyard::qos
