#include "controller/analysis/diagnose/shared_causes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "common/lists.hpp"
#include "common/text.hpp"

namespace railyard {
namespace {

/// Returns the one item, or else their number, as in "2 host ports".
std::string one_or_count(const Names& items, const char* plural) {
  return items.size() == 1 ? items.front() : fmt::format("{} {}", items.size(), plural);
}

}  // namespace

std::string sessions_are_down(const std::string& node, const Names& ports) {
  return ports.size() == 1 ? fmt::format("{}'s BGP session on {} is down", node, ports.front())
                           : fmt::format("{} of {}'s BGP sessions are down", ports.size(), node);
}

void SharedCauses::add(const Blame& blame, const Port& port,
                       const std::optional<Port>& destination) {
  auto cause = std::ranges::find_if(causes_, [&](const SharedCause& known) {
    return std::tie(known.blame.nodes, known.blame.summary, known.blame.config) ==
           std::tie(blame.nodes, blame.summary, blame.config);
  });
  if (cause == causes_.end()) {
    cause = causes_.insert(cause, {blame});
  }
  cause->ports.insert(port);
  cause->prefixes.insert(blame.prefix);
  if (destination) {
    cause->destinations.insert(*destination);
  }
}

void SharedCauses::report(DiagnosisContext& context) {
  for (const SharedCause& cause : std::exchange(causes_, {})) {
    Finding finding = finding_of(cause.blame);
    const Finding cables = context.finding_on(FindingKind::config, cause.ports);
    const bool is_session = finding.summary.starts_with("<sessions>");
    finding.links = cables.links;
    finding.destinations = {cause.destinations.begin(), cause.destinations.end()};
    finding.direction = is_session ? Direction::both : cables.direction;
    const std::string& node = finding.nodes.front();
    const Names own_ports = transformed(cables.links, [&](const auto& link) {
      return (link.first.node == node ? link.first : link.second).name;
    });
    const Names hosts = transformed(cause.destinations, [](auto& port) { return to_string(port); });
    for (const auto& [mark, words] :
         {std::pair("<sessions>", sessions_are_down(node, own_ports)),
          {"<hosts>", one_or_count(hosts, "host ports")},
          {"<prefixes>",
           one_or_count({cause.prefixes.begin(), cause.prefixes.end()}, "prefixes")}}) {
      finding.summary = replace_each(finding.summary, mark, words);
    }
    context.findings.push_back(std::move(finding));
  }
}

}  // namespace railyard
