#include "controller/lab/agent/nodes/frr.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "common/text.hpp"
#include "controller/model/fabric/lab_source.hpp"
#include "controller/system/namespaces.hpp"
#include "controller/system/unix_socket.hpp"

namespace railyard {
namespace {

constexpr Seconds answer_timeout{10};

Fd connect_vty(pid_t node, const std::string& daemon) {
  return connect_to(path_inside(node, "/run/frr/" + daemon + ".vty"));
}

}  // namespace

// A zero byte ends both command and answer.
std::string ask_daemon(pid_t node, const std::string& daemon, const std::string& command) {
  const Fd vty = connect_vty(node, daemon);
  std::string answer;
  if (vty && write_all(vty.get(), command + '\0')) {
    for (const Deadline deadline(answer_timeout); wait_readable(vty.get(), deadline.remaining());) {
      const auto block = read_some(vty.get());
      answer += block.value_or("");
      if (block == "" || answer.find('\0') != std::string::npos) {
        break;
      }
    }
  }
  return answer.substr(0, answer.find('\0'));
}

bool has_frr(pid_t node) {
  std::error_code ignored;
  return fs::exists(path_inside(node, frr_conf_path), ignored);
}

std::vector<std::string> enabled_daemons(pid_t node) {
  if (!has_frr(node)) {
    return {};
  }
  std::vector<std::string> daemons{"zebra"};
  for (const auto& line :
       split(try_read_file(path_inside(node, "/etc/frr/daemons")).value_or(""), '\n')) {
    const auto sides = split(trim(line.substr(0, line.find('#'))), '=');
    // Every daemon's name ends in "d", and none of the file's other switches does.
    if (sides.size() == 2 && sides[0].ends_with('d') &&
        (sides[1] == "yes" || sides[1] == "\"yes\"")) {
      daemons.push_back(sides[0]);
    }
  }
  return daemons;
}

bool daemon_answers(pid_t node, const std::string& daemon) {
  return static_cast<bool>(connect_vty(node, daemon));
}

std::string frr_version(pid_t node) {
  const auto words = split(ask_daemon(node, "zebra", "show version"), ' ');
  return words.size() > 1 && words[0] == "FRRouting" ? words[1] : "";
}

std::vector<BgpSession> bgp_sessions(const std::string& name, pid_t node) {
  const auto summary =
      nlohmann::json::parse(ask_daemon(node, "bgpd", "show bgp summary json"), nullptr, false);
  std::vector<BgpSession> sessions;
  for (const auto& family : summary) {
    if (family.contains("peers")) {
      for (const auto& [neighbour, peer] : family["peers"].items()) {
        if (const Port end{name, neighbour};
            std::ranges::count(sessions, end, &BgpSession::end) == 0) {
          sessions.push_back({end, peer.value("state", "unknown"), peer.value("pfxRcd", 0)});
        }
      }
    }
  }
  return sessions;
}

bool has_start_script(pid_t node) {
  return fs::exists(path_inside(node, "/usr/bin/railyard-start-frr"));
}

bool frr_is_starting(pid_t node) {
  return has_frr(node) && has_start_script(node) &&
         !fs::exists(path_inside(node, "/run/frr/start.done"));
}

std::string frr_start_log(pid_t node) {
  return std::string(trim(try_read_file(path_inside(node, "/run/frr/start.log")).value_or("")));
}

}  // namespace railyard
