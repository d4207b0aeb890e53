#include "controller/input/qos/other_formats.hpp"

#include <algorithm>
#include <span>

namespace railyard::qos {
namespace {

struct Giveaways {
  std::string_view format;
  /// A line begins with one of these phrases. A final "*" stands for the rest of a word.
  std::vector<std::string_view> starts;
};

/// Where two formats share a phrase, the one that has others of its own comes first.
const std::vector<Giveaways> other_systems{
    {"a Dell OS10 configuration",
     {"trust-map", "qos-map traffic-class", "trust dscp-map", "trust dot1p-map", "! Version 10.*",
      "service-policy input type", "service-policy output type", "pfc-cos", "random-detect color",
      "class-map type application"}},
    {"a Dell OS9 configuration", {"dcb-map", "service-class dynamic dot1p", "qos-policy-output"}},
    {"a Cisco IOS XR configuration",
     {"!! IOS XR", "end-policy-map", "end-class-map", "RP/0/*", "interface HundredGigE0/*",
      "interface FourHundredGigE0/*"}},
    {"an H3C Comware configuration",
     {"priority-flow-control no-drop dot1p", "qos wred apply", "qos wred queue", "qos map-table",
      "port link-mode", "qos wfq"}},
    {"a Huawei configuration",
     {"!Software Version", "dcb pfc enable", "diffserv domain", "trust upstream", "qos queue",
      "interface 25GE*", "interface 100GE*", "interface 400GE*"}},
    {"a Huawei or H3C configuration", {"sysname", "system-view"}},
    {"an Aruba AOS-CX configuration",
     {"!Version ArubaOS-CX", "qos queue-profile", "qos schedule-profile", "qos threshold-profile",
      "apply qos", "flow-control priority", "qos dscp-map"}},
    {"a Nokia SR Linux configuration",
     {"set / *", "--{*", "enter candidate", "pfc-mapping-profile", "interface ethernet-*"}},
    {"a PicOS configuration",
     {"set class-of-service pfc-profile", "set class-of-service interface",
      "set interface gigabit-ethernet"}},
    {"a Cisco IOS configuration, or one in its style",
     {"mls qos", "boot-start-marker", "interface GigabitEthernet*", "interface TenGigabitEthernet*",
      "interface TwentyFiveGigE*", "interface FortyGigabitEthernet*", "interface HundredGigE*"}},
    {"an Extreme EXOS configuration", {"create qosprofile", "configure qosprofile"}},
    {"a MikroTik RouterOS configuration", {"/interface ethernet"}},
    {"a configuration in XML", {"<rpc-reply*", "<configuration*", "<?xml"}}};

const std::vector<Giveaways> other_outputs{
    {"Cumulus Linux's qos_features.conf", {"traffic.packet_priority_source_set"}},
    {"the output of \"nv show\"", {"RoCE PCP/DSCP->SP mapping"}},
    {"Cumulus Linux's older NCLU commands", {"net add"}},
    {"the output of lldptool", {"Chassis ID TLV", "IEEE 8021QAZ PFC TLV"}},
    {"the output of AMD's nicctl", {"nicctl", "sudo nicctl", "PFC no-drop priorities"}},
    {"the output of Linux's dcb", {"prio-pfc", "pfc-cap"}},
    {"a Windows QoS script", {"New-NetQosPolicy", "Enable-NetQosFlowControl"}}};

const std::vector<Giveaways> other_json{
    {"a Junos configuration in JSON", {"\"class-of-service\"*"}},
    {"a Nokia SR Linux configuration", {"\"srl_nokia-*"}},
    {"an OpenConfig document", {"\"openconfig-*"}}};

bool gives_away(const Line& line, std::string_view phrase) {
  if (!phrase.ends_with('*')) {
    return line.starts(phrase);
  }
  phrase.remove_suffix(1);
  return line.text.size() >= phrase.size() &&
         std::equal(
             phrase.begin(), phrase.end(), line.text.begin(),
             [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); });
}

std::optional<OtherFormat> find_among(const Source& source, std::span<const Giveaways> formats) {
  for (const auto& [format, starts] : formats) {
    for (const std::string_view phrase : starts) {
      const auto found = std::ranges::find_if(
          source.lines, [&](const Line& line) { return gives_away(line, phrase); });
      if (found != source.lines.end()) {
        return OtherFormat{format, found->place};
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<OtherFormat> find_other_format(const Source& source, Sign claimed) {
  if (source.starts_like_json()) {
    return find_among(source, other_json);
  }
  const auto system = claimed < Sign::keys ? find_among(source, other_systems) : std::nullopt;
  return system || claimed >= Sign::syntax ? system : find_among(source, other_outputs);
}

}  // namespace railyard::qos
