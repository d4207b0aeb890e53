// Finds slow cables. A port that sends little may only have little to send. But a port that has a
// queue, is not paused, and still sends below its rate is slow, whatever else is going on.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "controller/analysis/diagnose/context.hpp"
#include "controller/model/observation/probe_plan.hpp"

namespace railyard {
namespace {

/// A port must be slow in this many windows of a stage. It is chosen so that one disturbed reading
/// is not a finding; not measured.
constexpr std::size_t min_slow_windows = 2;
/// A share within 4% of a simple fraction is put in words, such as "a quarter". This changes only
/// the wording.
constexpr double fraction_tolerance = 0.04;

struct Slowness {
  double share = 1;                 ///< The share of its planned rate that it sent.
  std::optional<Seconds> only_for;  ///< How long, if later probes did not find it slow.
};

/// Finds a port that was slow while workloads ran. Workloads come in bursts, so a queue may run out
/// between two readings, and the port would then look slow. A window therefore counts only if the
/// port sent less than was queued at its start, and dropped none of that. One frame is allowed for
/// rounding. The result is the median share of the rate over the slow windows.
std::optional<Slowness> slowness_in_stage(const QueueHistory& history, BitRate rate, Bytes frame) {
  std::vector<double> shares;
  Seconds time{};
  for (const QueueWindow& window : history.windows) {
    const bool never_empty = window.sent + frame < window.queued_before &&
                             window.sent + window.queued_after >= window.queued_before;
    if (never_empty && window.held == Seconds{} &&
        (window.sent_on_wire() + frame) / rate < window.length * healthy_rate_share) {
      shares.push_back(window.sent_on_wire() / rate / window.length);
      time += window.length;
    }
  }
  if (shares.size() < min_slow_windows) {
    return std::nullopt;
  }
  std::ranges::sort(shares);
  return Slowness{shares[shares.size() / 2], time};
}

std::string in_words(double share) {
  for (const auto& [divisor, words] :
       {std::pair(2, "half"), {3, "a third"}, {4, "a quarter"}, {10, "a tenth"}}) {
    if (std::abs(share * divisor - 1) < fraction_tolerance) {
      return words;
    }
  }
  return percent(share);
}

std::map<Port, Slowness> slow_ports(const DiagnosisContext& context) {
  const auto lab_rate = [&](const Port& port) {
    return context.planned_rate(port) / context.plan.dilation;
  };
  std::map<Port, Slowness> slow;
  for (const QueueHistory& history : context.survey.loads) {
    if (const auto rate = rate_under_load(history);
        rate && *rate < lab_rate(history.port) * healthy_rate_share) {
      slow[history.port] = {*rate / lab_rate(history.port)};
    }
  }
  for (const StageEvidence& stage : context.evidence.stages) {
    for (const QueueHistory& history : stage.queues) {
      const Bytes frame{static_cast<std::uint64_t>(context.planned_cable(history.port).mtu)};
      const auto slowness = slowness_in_stage(history, lab_rate(history.port), frame);
      if (slowness && !context.broken_ports.contains(history.port)) {
        slow.try_emplace(history.port, *slowness);
      }
    }
  }
  return slow;
}

}  // namespace

void examine_rates(DiagnosisContext& context) {
  const auto slow = slow_ports(context);
  std::set<Port> ports;
  for (const auto& [port, slowness] : slow) {
    ports.insert(port);
  }
  const auto share = [&](const Port& port) { return slow.at(port).share; };
  const auto slowest = [&](const std::set<Port>& ends) {
    return std::ranges::min(ends, {}, share);
  };
  auto cables = context.by_cable(ports);
  std::ranges::stable_sort(cables, {}, [&](const auto& ends) { return share(slowest(ends)); });
  for (const auto& ends : cables) {
    const Port port = slowest(ends);
    const BitRate planned = context.planned_rate(port);
    const auto only_for = slow.at(port).only_for;
    Finding& finding = context.blame(FindingKind::rate, ends);
    finding.summary =
        fmt::format("{} {} {} of its planned rate", describe_cables(finding),
                    only_for ? "for a time carried" : "carries", in_words(share(port)));
    finding.evidence =
        fmt::format("with a queue waiting, {} sent {:.0f} Gb/s of a planned {}, {}", port,
                    planned * share(port) / 1_Gbps, planned,
                    only_for ? fmt::format("for {} of lab time while workloads ran", *only_for)
                             : "under probes");
    finding.remedy =
        "check the speed and lanes that the two ends negotiated, then reseat or replace the cable";
  }
}

}  // namespace railyard
