#include "controller/lessons/transfer/transfer.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "common/text.hpp"
#include "controller/experiment/rank_report.hpp"
#include "controller/experiment/timeouts.hpp"
#include "controller/experiment/trafficgen_arguments.hpp"
#include "controller/lab/capture/recording.hpp"
#include "controller/lessons/transfer/pairing.hpp"

namespace railyard {
namespace {

/// The most that one method may move, because every captured packet must pass the sandbox's slow
/// serial line.
constexpr Bytes most_captured = 8_MiB;
constexpr int most_iterations = 1000;

void check_request(const LabInfo& lab, const TransferRequest& request) {
  if (!lab.rdma) {
    throw InputError("lab \"{}\" was started with --no-rdma: bring it up again without that",
                     lab.name);
  }
  validate(request.plan);
  if (request.iterations > most_iterations) {
    throw InputError("--iterations can be at most {}", most_iterations);
  }
  if (const Bytes total{request.plan.size.count * request.iterations}; total > most_captured) {
    throw InputError(
        "size times iterations is {}, and at most {} can be captured: use less, or "
        "`railyard bench send_recv`",
        total, most_captured);
  }
  if (request.plan.provocation != traffic::Provocation::none && request.iterations > 1) {
    throw InputError("--iterations does not go with --provoke, which tries once");
  }
}

/// A transfer gets the timeouts of a send_recv collective of the same size.
Timeouts transfer_timeouts(const LabStatus& lab, const traffic::TransferPlan& plan) {
  const Workload exchange{
      .name = "transfer",
      .call = {.collective = traffic::Collective::send_recv, .size = plan.size + 1_KiB}};
  const Scenario scenario{.workloads = {exchange}, .cases = {{.workloads = {exchange.name}}}};
  return timeouts_for(lab.info.fabric, scenario, lab.faults).at(exchange.name);
}

traffic::TransferOutcome read_outcome(const nlohmann::json& entry, traffic::Method method) {
  const nlohmann::json& target = entry.at("target");
  const nlohmann::json& failed = target.at("queue_pair_failed");
  return {.method = method,
          .refusal = entry.at("refusal").is_null() ? "" : entry.at("refusal").get<std::string>(),
          .arrived = {entry.at("arrived_bytes")},
          .time = Seconds{entry.at("time_s").get<double>()},
          .initiator_cpu = Seconds{entry.at("initiator_cpu_s").get<double>()},
          .target = {target.at("receives"), target.at("completions"), target.at("wake_ups"),
                     Seconds{target.at("cpu_s").get<double>()}},
          .target_queue_pair_failed =
              failed.is_null() ? std::nullopt : std::optional(failed.get<bool>())};
}

void read_rank_reports(const std::vector<Finished>& ranks, MethodResult& result) {
  throw_unless_the_fabric_is_to_blame("transfer by " + to_string(result.method), ranks);
  const auto report = nlohmann::json::parse(ranks.front().out, nullptr, false);
  if (report.is_discarded()) {
    result.error = trim(last_lines(ranks.front().err, 1));
  } else if (report.at("status") != "ok") {
    result.error = report.at("errors").at(0).at("message");
  } else {
    result.outcome = read_outcome(report.at("transfers").at(0), result.method);
  }
}

WireTotals add_up(const std::vector<CapturedPacket>& packets, const std::string& own_address) {
  WireTotals totals;
  for (const CapturedPacket& packet : packets) {
    if (!packet.is_set_up) {
      ++(packet.source == own_address ? totals.packets_out : totals.packets_back);
      totals.payload += packet.payload;
      totals.overhead += packet.frame - packet.payload;
    }
  }
  return totals;
}

}  // namespace

TransferResult run_transfers(AgentLink& agent, const LabStatus& lab,
                             const TransferRequest& request) {
  const LabInfo& info = lab.info;
  check_request(info, request);
  const Pairing pairing = pair_gpus(info.fabric, request);
  const Timeouts timeouts = transfer_timeouts(lab, request.plan);
  TransferResult result{.request = request,
                        .initiator = rank_name(info.fabric, pairing.initiator),
                        .port = info.ports.at(pairing.initiator.ports.front()),
                        .dilation = info.fabric.dilation,
                        .notes = pairing.notes};
  for (const auto& [method, target] : pairing.targets) {
    traffic::TransferPlan plan = request.plan;
    plan.methods = {method};
    const Job job =
        transfer_job(info, plan, request.iterations, {pairing.initiator, target}, timeouts);
    Recording recording(
        agent, info, result.port.port,
        fmt::format("host {} and host {} and (tcp or udp dst port 4791)", result.port.address,
                    info.ports.at(target.ports.front()).address));
    const auto seen = ask<CaseObservation>(
        agent, CaseRequest{.stages = {{to_string(method), {job}}}, .survey = false});
    const std::string pcap = recording.finish();
    append_pcap(result.pcap, pcap);

    MethodResult& row = result.methods.emplace_back(MethodResult{
        .method = method, .target = rank_name(info.fabric, target), .packets = read_packets(pcap)});
    const StageObservation& stage = seen.stages.at(0);
    read_rank_reports(stage.jobs.at(0).ranks, row);
    row.wire = add_up(row.packets, result.port.address);
    for (const LinkCounters& link : stage.links) {
      row.on_all_cables += link.bytes;
    }
    const Bytes arrived{row.outcome ? row.outcome->arrived.count * request.iterations : 0};
    if (!is_memory_access(method) && row.wire.payload < arrived) {
      throw UntrustedError(
          "{} arrived by {}, but only {} passed {}: the rest went round the fabric; "
          "check the hosts' routes",
          arrived, to_string(method), row.wire.payload, result.port.port);
    }
  }
  return result;
}

}  // namespace railyard
