// Reads the class-of-service configuration of a Juniper QFX switch. This file finds the ports, and
// the objects that each has. junos_objects.cpp applies those objects.
#include <algorithm>

#include "common/lists.hpp"
#include "controller/input/qos/junos_forms.hpp"
#include "controller/input/qos/junos_objects.hpp"
#include "controller/input/qos/port_names.hpp"

namespace railyard::qos {
namespace {

class JunosReader {
 public:
  JunosReader(const std::vector<Line>& statements, Device& device)
      : device_(device), objects_(device) {
    for (const Line& line : statements) {
      if (line.starts("class-of-service")) {
        sort_statement(line.from(1));
      } else if (line.starts("interfaces") && !line.has("description")) {
        links_[line.word(1)].push_back(line.from(2));
        note_port(line, line.word(1));
      } else if (line.starts("firewall") && line.has("then") && line.has("forwarding-class")) {
        skip(device_, line);
        device_.assume("firewall filters that set a forwarding class do not match RoCE");
      }
    }
  }

  void read() {
    // A pattern that fits none of the file's ports stands for the ports that the file leaves out.
    Names ports = ports_;
    for (const auto& [pattern, lines] : bindings_) {
      if (std::ranges::none_of(ports_, [&wanted = pattern](const std::string& name) {
            return fits_junos_pattern(wanted, name);
          })) {
        add_once(ports, pattern);
      }
    }
    for (const std::string& name : ports) {
      if (const auto port = read_port(name)) {
        device_.add_port(name, *port);
      }
    }
    if (device_.groups.empty()) {
      fail_at({device_.file},
              "the Junos configuration has no port that is up; add the \"interfaces\" under "
              "class-of-service, which say where its settings apply");
    }
    objects_.skip_unused();
  }

 private:
  void note_port(const Line& line, const std::string& name) {
    if (contains({"et-", "xe-", "ge-"}, name.substr(0, 3)) && name.find('*') == name.npos) {
      add_once(ports_, name);
    }
    if (ports_.size() > most_ports || bindings_.size() > most_ports) {
      line.fail("more than {} interfaces are named", most_ports);
    }
  }

  void sort_statement(const Line& line) {
    if (line.starts("interfaces") && line.words.size() > 2) {
      bindings_[line.word(1)].push_back(line.from(line.word(2) == "unit" ? 4 : 2));
      note_port(line, line.word(1));
    } else {
      objects_.add(line);
    }
  }

  /// Returns the statements for a port: first those of patterns, and then its own, which win.
  static std::vector<Line> statements_for(const std::map<std::string, std::vector<Line>>& table,
                                          const std::string& name) {
    std::vector<Line> all;
    for (const auto& [pattern, lines] : table) {
      if (pattern != name && fits_junos_pattern(pattern, name)) {
        append(all, lines);
      }
    }
    append(all, value_or(table, name));
    return all;
  }

  /// Returns nothing for a port that is disabled, or that is split into smaller ports.
  std::optional<PortQos> read_port(const std::string& name) {
    PortQos port;
    std::string owner = name;  // A member of a bundle has the bundle's settings.
    for (const Line& line : statements_for(links_, name)) {
      if (line.starts_any({"disable", "number-of-sub-ports"})) {
        return std::nullopt;
      }
      owner = line.word(1) == "802.3ad" && line.word(2).starts_with("ae") ? line.word(2) : owner;
      port.rate = line.starts("speed") ? port_speed(line.word(1)) : port.rate;
      port.mtu = line.starts("mtu") ? line.number(1, "the MTU", 65535) : port.mtu;
    }
    if (name.starts_with("ae") && bundles_.contains(name)) {
      return std::nullopt;
    }
    bundles_.insert(owner);
    std::map<std::string, std::string> names;
    for (const Line& line : statements_for(bindings_, owner)) {
      if (line.starts_any({"classifiers dscp", "classifiers ieee-802.1"})) {
        names[line.word(1)] = line.word(2);
      } else if (line.starts_any({"scheduler-map", "congestion-notification-profile"})) {
        names[line.word(0)] = line.word(1);
      } else if (line.has("output-traffic-control-profile")) {
        for (const Line& each : objects_.use("traffic-control-profiles " + line.words.back())) {
          each.starts("scheduler-map") ? objects_.read_scheduler_map(each.word(1), port)
                                       : skip(device_, each);
        }
      } else {
        skip(device_, line);
      }
    }
    const bool is_trunk = std::ranges::any_of(statements_for(links_, owner),
                                              [](const Line& line) { return line.has("trunk"); });
    const bool by_pcp = !names.contains("dscp") && (names.contains("ieee-802.1") || is_trunk);
    port.trust = {by_pcp ? Trust::pcp : Trust::dscp,
                  !names.contains(by_pcp ? "ieee-802.1" : "dscp")};
    port.by_dscp.fill({0});
    port.by_pcp.fill({0});
    for (const std::string type : {"dscp", "ieee-802.1"}) {
      objects_.read_classifier(type, value_or(names, type, "default"), port);
    }
    if (names.contains("scheduler-map")) {
      objects_.read_scheduler_map(names.at("scheduler-map"), port);
    }
    if (const auto profile = names.find("congestion-notification-profile");
        profile != names.end()) {
      objects_.read_pfc(profile->second, port);
    }
    return port;
  }

  Device& device_;
  JunosObjects objects_;
  /// The statements for each port or pattern, under "class-of-service interfaces" and "interfaces".
  std::map<std::string, std::vector<Line>> bindings_;
  std::map<std::string, std::vector<Line>> links_;
  Names ports_;
  std::set<std::string> bundles_;  ///< The bundles whose members have been read.
};

Match recognise_junos(const Source& source) { return source.match_syntax(is_junos); }

void read_junos(const Source& source, Device& device) {
  JunosReader(junos_statements(source), device).read();
}

}  // namespace

template <>
Vendor declare_vendor<VendorId::junos>() {
  return {"Juniper Junos", "a {} configuration", "{} configuration", recognise_junos, read_junos};
}

}  // namespace railyard::qos
