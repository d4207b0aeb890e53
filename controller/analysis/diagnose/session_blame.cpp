// Finds why a BGP session on a working cable is down. A session is down at both of its ends, so its
// state does not say which end is wrong. The two routers' settings do. Some settings keep a session
// down by themselves, such as `shutdown`. Others only disagree with the far end's, such as an AS
// number or a password. The end at fault is then the one that the rest of the fabric contradicts.
#include <fmt/core.h>

#include <algorithm>

#include "common/lists.hpp"
#include "common/numbers.hpp"
#include "controller/analysis/diagnose/routers.hpp"

namespace railyard {
namespace {

Blame session_fault(const SessionEnd& end, const Statement* line, const std::string& cause,
                    std::string remedy) {
  std::string evidence =
      fmt::format("the cable is up, and {} is {}", end.port,
                  end.session != nullptr ? end.session->state : "no BGP neighbour");
  if (end.session != nullptr && !end.session->last_reset.empty()) {
    evidence += "; FRR's last reason is: " + end.session->last_reset;
  }
  return end.router.blame(line, "<sessions>: " + cause, std::move(evidence), std::move(remedy));
}

/// Names both ends, for a disagreement in which either could be the one that is wrong.
Blame shared_with(Blame blame, const SessionEnd& other) {
  blame.nodes.push_back(other.router.name);
  blame.evidence += "; nothing shows which of the two routers is the wrong one";
  return blame;
}

/// Returns the one `neighbor` line whose interface or address leads to no cable, if there is just
/// one. That is what a mistyped neighbour looks like.
const Statement* stray_neighbour(const Routers& routers, const Router& router) {
  Statements strays;
  for (const BgpNeighbour& neighbour : router.state.neighbours) {
    if (neighbour.state != session_established && !routers.port_to(router.name, neighbour.name)) {
      strays.push_back(router.config.bgp("neighbor " + neighbour.name));
    }
  }
  return strays.size() == 1 ? strays.front() : nullptr;
}

/// Blames a numbered session whose neighbour's address is not that of the far port.
std::optional<Blame> blame_address(const SessionEnd& end, const SessionEnd& far) {
  const Names addresses = value_or(far.router.state.addresses, far.port.name);
  const std::string& wanted = end.session->name;
  if (wanted == end.port.name || std::ranges::any_of(addresses, [&](const std::string& address) {
        return address.starts_with(wanted + "/");
      })) {
    return std::nullopt;
  }
  const std::string cause = fmt::format("it calls {}, and {} has {}", wanted, far.port,
                                        addresses.empty() ? "no address" : join(addresses, ", "));
  if (addresses.empty()) {
    return session_fault(far, nullptr, far.port.name + " has no address",
                         fmt::format("give {} the address {}", far.port, wanted));
  }
  return shared_with(session_fault(end, end.router.config.bgp("neighbor " + wanted), cause,
                                   "correct the neighbour's address, or that of the far port"),
                     far);
}

/// Looks for a setting at one end that keeps the session down whatever the far end has.
std::optional<Blame> blame_own_settings(const Routers& routers, const SessionEnd& end) {
  const RouterConfig& config = end.router.config;
  if (end.session == nullptr) {
    const Statement* stray = stray_neighbour(routers, end.router);
    return session_fault(
        end, stray,
        stray != nullptr ? fmt::format("its neighbour {} is on none of its cables", stray->word(1))
                         : "it has no neighbour there",
        fmt::format("give {} a `neighbor` line for {}", end.router.name, end.port.name));
  }
  const std::string& name = end.session->name;
  for (const Statement* line : {config.bgp("bgp shutdown"), end.option("shutdown")}) {
    if (line != nullptr) {
      return session_fault(end, line, "it is configured to shut down", "remove the `shutdown`");
    }
  }
  if (const Statement* limit = end.option("maximum-prefix");
      limit != nullptr && (end.session->state == "Idle (PfxCt)" ||
                           lower(end.session->last_reset).find("prefix") != std::string::npos)) {
    return session_fault(end, limit,
                         fmt::format("it is sent more than its limit of {}",
                                     counted(to_number<std::size_t>(limit->word(3)).value_or(0),
                                             "prefix", "prefixes")),
                         "raise `maximum-prefix`, or have the neighbour send fewer routes");
  }
  if (end.option("remote-as") == nullptr) {
    return session_fault(end, nullptr, "it has no `remote-as` for the neighbour",
                         fmt::format("give {} or its peer group a `remote-as`", name));
  }
  if (!end.session->activated) {
    const Statement* own = config.bgp("no neighbor " + name + " activate");
    return session_fault(
        end,
        own != nullptr ? own : config.bgp("no neighbor " + config.group_of(name) + " activate"),
        "it has not activated the neighbour for the hosts' address family",
        fmt::format("activate {} or its peer group under `address-family`", name));
  }
  return std::nullopt;
}

const Statement* own_as_line(const SessionEnd& end) {
  const Statement* local = end.option("local-as");
  return local != nullptr ? local : end.router.config.bgp("router bgp");
}

/// Counts who says that `router` has this AS number: the plan, and each router that expects it.
int witnesses_of(const Routers& routers, const Router& router, std::uint32_t number) {
  std::set<std::string> witnesses;
  for (const Cable& cable : routers.context.plan.cables) {
    for (const Port& port : {cable.a, cable.b}) {
      if (port.node != router.name) {
        continue;
      }
      const SessionEnd far = routers.far_end_of(port);
      const Statement* line = far.session != nullptr ? far.option("remote-as") : nullptr;
      if (line != nullptr && line->word(3) == std::to_string(number)) {
        witnesses.insert(far.router.name);
      }
    }
  }
  return static_cast<int>(witnesses.size()) + (routers.planned_as(router.name) == number ? 1 : 0);
}

bool has_working_session(const Router& router) {
  return std::ranges::count(router.state.neighbours, session_established, &BgpNeighbour::state) > 0;
}

std::optional<Blame> blame_as_numbers(const Routers& routers, const SessionEnd& end,
                                      const SessionEnd& far) {
  const Statement* line = end.option("remote-as");
  const std::uint32_t own = end.session->local_as;
  const std::uint32_t actual = far.session->local_as;
  if (line->word(3) == "internal" && own != actual) {
    return session_fault(end, line,
                         fmt::format("it expects its own AS {} of an external peer", own),
                         "write `remote-as external`, or the peer's number");
  }
  if (line->word(3) == "external" && own == actual) {
    const auto innocence = [&](const SessionEnd& side) {
      return std::pair(routers.planned_as(side.router.name) == own,
                       has_working_session(side.router));
    };
    const SessionEnd& guilty = innocence(far) < innocence(end) ? far : end;
    const Blame blame =
        session_fault(guilty, own_as_line(guilty),
                      fmt::format("it has AS {}, as does a peer that must be external", own),
                      "give the two routers different AS numbers");
    return innocence(far) == innocence(end) ? shared_with(blame, far) : blame;
  }
  const auto expected = to_number<std::uint32_t>(line->word(3));
  if (!expected || *expected == actual) {
    return std::nullopt;
  }
  // The far router is itself a witness of the number that it has.
  const int for_actual = witnesses_of(routers, far.router, actual) + 1;
  const int for_expected = witnesses_of(routers, far.router, *expected);
  if (for_expected > for_actual) {
    return session_fault(far, own_as_line(far),
                         fmt::format("it is AS {}, and its peers expect AS {}", actual, *expected),
                         "correct its AS number, or its peers' `remote-as`");
  }
  const Blame blame = session_fault(
      end, line, fmt::format("it expects AS {}, and the peer is AS {}", *expected, actual),
      fmt::format("write `remote-as {}`, or correct the AS number of {}", actual, far.router.name));
  return for_expected == for_actual && !has_working_session(far.router) ? shared_with(blame, far)
                                                                        : blame;
}

/// Returns true if another session works with the same value of this option.
bool works_elsewhere(const SessionEnd& end, std::string_view option) {
  const auto value = [](const Statement* line) { return line != nullptr ? line->word(3) : ""; };
  return std::ranges::any_of(end.router.state.neighbours, [&](const BgpNeighbour& other) {
    return other.state == session_established &&
           value(end.router.config.option(other.name, option)) == value(end.option(option));
  });
}

/// Blames an option that both ends must have alike. The evidence never quotes a password.
std::optional<Blame> blame_unequal(const SessionEnd& end, const SessionEnd& far,
                                   const std::string& option) {
  const Statement* line = end.option(option);
  const Statement* other = far.option(option);
  if (line == nullptr || (other != nullptr && other->word(3) == line->word(3))) {
    return std::nullopt;
  }
  const std::string remedy = fmt::format("give both ends the same `{}`", option);
  const bool is_proven = works_elsewhere(end, option);
  if (is_proven && !works_elsewhere(far, option)) {
    return session_fault(far, other,
                         other != nullptr
                             ? fmt::format("its `{}` is not its peer's", option)
                             : fmt::format("it lacks the `{}` that its peer has", option),
                         remedy);
  }
  const Blame blame =
      session_fault(end, line,
                    other != nullptr ? fmt::format("its `{}` is not its peer's", option)
                                     : fmt::format("it has a `{}`, and its peer has none", option),
                    remedy);
  return is_proven == works_elsewhere(far, option) ? shared_with(blame, far) : blame;
}

std::optional<Blame> blame_router_ids(const Routers& routers, const SessionEnd& end,
                                      const SessionEnd& far) {
  const Statement* line = end.router.config.bgp("bgp router-id");
  const Statement* other = far.router.config.bgp("bgp router-id");
  const auto is_planned = [&](const SessionEnd& side) {
    return find_node(routers.context.plan, side.router.name)->router_id == line->word(2);
  };
  if (line == nullptr || other == nullptr || line->words != other->words || is_planned(end)) {
    return std::nullopt;
  }
  const Blame blame = session_fault(end, line, "it has the same router ID as its peer",
                                    "give each router an ID of its own");
  return is_planned(far) ? blame : shared_with(blame, far);
}

std::optional<Blame> blame_disagreement(const Routers& routers, const SessionEnd& end,
                                        const SessionEnd& far) {
  if (const Statement* passive = end.option("passive");
      passive != nullptr && far.option("passive") != nullptr) {
    return shared_with(
        session_fault(end, passive, "both ends are passive", "remove `passive` at one end"), far);
  }
  for (const auto& blame :
       {blame_address(end, far), blame_unequal(end, far, "password"),
        blame_as_numbers(routers, end, far), blame_unequal(end, far, "ttl-security"),
        blame_router_ids(routers, end, far)}) {
    if (blame) {
      return blame;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Blame> blame_session(const Routers& routers, const Port& port) {
  const SessionEnd one = routers.end_at(port);
  const SessionEnd other = routers.far_end_of(port);
  if (!one.router.runs_bgp() || !other.router.runs_bgp()) {
    return std::nullopt;
  }
  for (const SessionEnd* end : {&one, &other}) {
    if (auto blame = blame_own_settings(routers, *end)) {
      return blame;
    }
  }
  const auto blame = blame_disagreement(routers, one, other);
  return blame ? blame : blame_disagreement(routers, other, one);
}

}  // namespace railyard
