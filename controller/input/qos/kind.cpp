#include "controller/input/qos/kind.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace railyard::qos {
namespace {

constexpr std::string_view kinds_read =
    "give a SONiC config_db.json, NVUE's YAML or \"nv set\" commands, an EOS or NX-OS "
    "running-config, the output of mlnx_qos, or a Railyard profile";

bool is_comment(const Line& line) { return line.text.starts_with('#'); }

bool is_nvue_command(const Line& line) {
  const std::string verb = line.keyword(line.find("nv") + 1);
  return !is_comment(line) && (verb == "set" || verb == "unset");
}

bool is_nvue_yaml(const Line& line) {
  return line.starts_any({"- set:", "set:", "- header:"}) ||
         (line.indent == 0 && line.starts("qos:"));
}

bool is_nvue_json(const Line& line) {
  return line.text.find("\"qos\":") != std::string::npos ||
         line.text.find("\"nvue-api-version\"") != std::string::npos;
}

bool is_mlnx_qos(const Line& line) {
  return line.starts_any({"Priority trust state:", "PFC configuration:"}) ||
         (line.has("mlnx_qos") && line.text.find(" --") != std::string::npos);
}

bool is_eos(const Line& line) {
  return line.starts_any(
      {"qos profile", "qos map", "qos trust", "no qos trust", "service-profile", "tx-queue",
       "uc-tx-queue", "priority-flow-control on", "priority-flow-control priority",
       "priority-flow-control pause", "policy-map type quality-of-service", "set traffic-class",
       "! device:", "service routing protocols model", "transceiver qsfp default-mode"});
}

bool is_nxos(const Line& line) {
  return line.starts_any({"policy-map type network-qos", "policy-map type queuing", "system qos",
                          "set qos-group", "priority-flow-control mode",
                          "priority-flow-control watch-dog-interval", "boot nxos", "feature",
                          "!Command: show running-config"});
}

bool is_profile(const Line& line) {
  const std::string key = line.word(0).substr(0, line.word(0).find('='));
  return contains({"[priorities]", "[weights]", "[pfc]", "[ecn]", "[dcqcn]"}, key) ||
         (contains({"format", "roce_dscp", "cnp_dscp", "buffer", "strict"}, key) &&
          line.text.find('=') != std::string::npos);
}

/// These look enough like a format that is read to be misread, or are near misses.
std::string_view other_kind(const Line& line) {
  if (line.starts_any({"trust-map", "qos-map traffic-class", "trust dscp-map"})) {
    return "a Dell OS10 configuration";
  }
  if (line.starts_any({"dcb priority-flow-control", "roce lossless"})) {
    return "an Onyx configuration";
  }
  if (line.starts_any({"set class-of-service", "class-of-service {"})) {
    return "a Junos configuration";
  }
  if (line.starts("traffic.packet_priority_source_set")) {
    return "Cumulus Linux's qos_features.conf";
  }
  return line.starts("RoCE PCP/DSCP->SP mapping") ? "the output of \"nv show\"" : "";
}

}  // namespace

FileKind kind_of(const std::vector<Line>& lines, const std::string& file) {
  const auto count = [&](bool (*test)(const Line&)) { return std::ranges::count_if(lines, test); };
  if (lines.empty()) {
    fail_at({file}, fmt::format("the file is empty; {}", kinds_read));
  }
  const bool named_toml = lower(file).ends_with(".toml");
  if (named_toml && count(is_profile) > 0) {
    return FileKind::profile;
  }
  if (count(is_nvue_yaml) > 0) {
    return FileKind::nvue_yaml;
  }
  const std::string& first = lines[0].text;
  if (first.starts_with('{') || first == "[" || first.starts_with("[{")) {
    return count(is_nvue_json) > 0 ? FileKind::nvue_yaml : FileKind::sonic;
  }
  if (count(is_nvue_command) > 0) {
    return FileKind::nvue_commands;
  }
  if (count(is_mlnx_qos) > 0) {
    return FileKind::mlnx_qos;
  }
  for (const Line& line : lines) {
    if (const std::string_view kind = other_kind(line); !kind.empty()) {
      fail_at(line.place, fmt::format("this is {}, which is not read; {}", kind, kinds_read));
    }
  }
  if (count(is_eos) + count(is_nxos) > 0) {
    return count(is_eos) >= count(is_nxos) ? FileKind::eos : FileKind::nxos;
  }
  if (count(is_profile) > 0 || named_toml) {
    return FileKind::profile;
  }
  if (std::ranges::count(lines, "{", &Line::text) > 0) {
    fail_at(lines[0].place, "this text stands before the JSON; remove it");
  }
  fail_at({file}, fmt::format("the file has no QoS settings of a known kind; {}", kinds_read));
}

}  // namespace railyard::qos
