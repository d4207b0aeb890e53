#include "controller/model/scenario/replay.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <tuple>

#include "common/errors.hpp"
#include "common/lists.hpp"
#include "controller/model/fabric/clos.hpp"
#include "controller/model/scenario/program_builder.hpp"

namespace railyard {
namespace {

using traffic::Collective;
using Calls = std::vector<const NcclCall*>;

constexpr std::size_t max_operations = 2'000'000;

bool is_pairwise(const NcclCall* call) {
  return call->collective == "send" || call->collective == "recv";
}

/// Returns each GPU's calls. The GPUs are ordered by their ranks in a communicator that spans them
/// all, if the log has one, and otherwise by host and device.
std::vector<Calls> calls_by_gpu(const NcclLog& log) {
  using Gpu = std::tuple<std::size_t, std::string, int, std::int64_t>;  // So "h9" precedes "h10".
  std::map<Gpu, Calls> found;
  for (const NcclCall& call : log.calls) {
    if (const NcclCommunicator& on = log.communicators[call.communicator]; on.ranks > 1) {
      found[{on.host.size(), on.host, on.device, on.pid}].push_back(&call);
    }
  }
  std::multimap<int, Calls> ranked;
  for (auto& [gpu, calls] : found) {
    const auto whole = std::ranges::find_if(calls, [&](const NcclCall* call) {
      return log.communicators[call->communicator].ranks == std::ssize(found);
    });
    const int rank =
        whole == calls.end() ? 0 : log.communicators[(*whole)->communicator].rank.value_or(0);
    ranked.emplace(rank, std::move(calls));
  }
  return transformed(ranked, [](auto& entry) { return std::move(entry.second); });
}

/// A communicator with all its members. The log shows only each rank's own handle to it.
struct Team {
  int number = 0;
  std::vector<int> members;
};

struct Plan {
  std::vector<Calls> ranks;
  std::map<std::uint32_t, Team> teams;  ///< The key is a handle's index in NcclLog::communicators.
  std::vector<std::string> warnings;
};

/// If every call is a collective of all ranks, one rank's calls serve for every rank. Returns
/// nothing for any other log.
std::optional<Plan> plan_from_one_rank(const NcclLog& log, const std::vector<Calls>& gpus) {
  const Calls& longest = *std::ranges::max_element(gpus, {}, &Calls::size);
  const int world = log.communicators[longest.front()->communicator].ranks;
  const auto spans_world = [&](const NcclCall* call) {
    return !is_pairwise(call) && log.communicators[call->communicator].ranks == world;
  };
  if (std::ssize(gpus) > world || !std::ranges::all_of(gpus, [&](const Calls& calls) {
        return std::ranges::all_of(calls, spans_world);
      })) {
    return std::nullopt;
  }
  if (world > max_gpus || longest.size() * world > max_operations) {
    throw InputError("{} calls on {} ranks are too many; cut the log to one step", longest.size(),
                     world);
  }
  Plan plan{.ranks = std::vector<Calls>(world, longest)};
  Team everyone{.members = std::vector<int>(world)};
  std::iota(everyone.members.begin(), everyone.members.end(), 0);
  for (const NcclCall* call : longest) {
    plan.teams.try_emplace(call->communicator, everyone);
  }
  if (std::ssize(gpus) < world ||
      std::ranges::min_element(gpus, {}, &Calls::size)->size() < longest.size()) {
    plan.warnings.push_back(fmt::format(
        "the log lacks some ranks' calls, so all {} ranks replay the {} of the rank with the most",
        world, longest.size()));
  }
  return plan;
}

/// Works out which handles on different GPUs are the same communicator. They must have the same id
/// and size. If a GPU has several such handles, its n-th goes with the n-th of every other GPU.
std::map<std::uint32_t, Team> find_teams(const NcclLog& log, const std::vector<Calls>& gpus) {
  struct Member {
    int gpu = 0;
    const NcclCall* first_call = nullptr;
  };
  std::map<std::tuple<std::string, int, int>, std::vector<Member>> kinds;
  for (int gpu = 0; gpu < std::ssize(gpus); ++gpu) {
    std::map<std::uint32_t, const NcclCall*> handles;
    for (const NcclCall* call : gpus[gpu]) {
      handles.try_emplace(call->communicator, call);
    }
    std::map<std::pair<std::string, int>, int> seen;
    for (const auto& [index, call] : handles) {
      const NcclCommunicator& handle = log.communicators[index];
      kinds[{handle.id, handle.ranks, seen[{handle.id, handle.ranks}]++}].push_back({gpu, call});
    }
  }
  std::map<std::uint32_t, Team> teams;
  for (auto& [kind, members] : kinds) {
    if (const int size = std::get<1>(kind); std::ssize(members) != size) {
      throw InputError(
          "line {}: this communicator has {} ranks, and {} GPUs in the log could be "
          "among them; give "
          "the logs of all ranks in one file, written with NCCL_DEBUG_SUBSYS=INIT,COLL",
          members.front().first_call->line, size, members.size());
    }
    std::ranges::sort(members, {}, [&](const Member& member) {
      return std::pair(log.communicators[member.first_call->communicator].rank, member.gpu);
    });
    const Team team{static_cast<int>(teams.size()), transformed(members, &Member::gpu)};
    for (const Member& member : members) {
      teams[member.first_call->communicator] = team;
    }
  }
  return teams;
}

int member_named(const Team& team, const NcclCall& call) {
  if (call.root < 0 || call.root >= std::ssize(team.members)) {
    throw InputError("line {}: there is no rank {} among {}; remove the line", call.line, call.root,
                     team.members.size());
  }
  return team.members[call.root];
}

/// Returns the ranks that must all make the call.
std::vector<int> parties(const Team& team, int rank, const NcclCall& call) {
  if (!is_pairwise(&call)) {
    return team.members;
  }
  const int peer = member_named(team, call);
  return call.collective == "send" ? std::vector{rank, peer} : std::vector{peer, rank};
}

/// A log that was cut short ends with calls that only some of their parties have made.
void drop_unmatched(Plan& plan) {
  using Channel = std::tuple<int, bool, std::vector<int>>;
  const auto channel_of = [&](int rank, const NcclCall* call) {
    const Team& team = plan.teams.at(call->communicator);
    return Channel{team.number, is_pairwise(call), parties(team, rank, *call)};
  };
  std::map<Channel, std::map<int, Calls>> made;
  for (int rank = 0; rank < std::ssize(plan.ranks); ++rank) {
    for (const NcclCall* call : plan.ranks[rank]) {
      made[channel_of(rank, call)][rank].push_back(call);
    }
  }
  std::size_t dropped = 0;
  for (int rank = 0; rank < std::ssize(plan.ranks); ++rank) {
    std::map<Channel, std::size_t> counts;
    Calls kept;
    for (const NcclCall* call : plan.ranks[rank]) {
      const Channel channel = channel_of(rank, call);
      const std::size_t number = counts[channel]++;
      const std::vector<int>& members = std::get<2>(channel);
      auto& lists = made[channel];
      if (std::ranges::any_of(members,
                              [&](int member) { return lists[member].size() <= number; })) {
        ++dropped;
        continue;
      }
      const NcclCall& first = *lists[members.front()][number];
      if (first.size != call->size || first.datatype != call->datatype ||
          (!is_pairwise(call) &&
           (first.collective != call->collective || first.root != call->root))) {
        throw InputError(
            "lines {} and {} should be one call on two ranks, but differ; give a log in which all "
            "ranks start at the same call",
            first.line, call->line);
      }
      kept.push_back(call);
    }
    plan.ranks[rank] = std::move(kept);
  }
  if (dropped > 0) {
    plan.warnings.push_back(
        fmt::format("calls that the log lacks for some of their ranks are left out: {}", dropped));
  }
}

void add_call(ProgramBuilder& builder, int rank, const Team& team, const NcclCall& call,
              bool async) {
  const auto bytes = static_cast<double>(call.size.count);
  traffic::Communicate operation{
      .collective = Collective::send,
      .type = traffic::parse_data_type(call.datatype.starts_with("f8") ? "uint8" : call.datatype),
      .async = true};
  const auto send = [&](const std::vector<int>& pair, double size) {
    if (pair.front() != pair.back() && std::ranges::count(pair, rank) > 0) {
      builder.communicate(rank, pair, -1 - team.number, operation, size);
    }
  };
  if (is_pairwise(&call)) {
    send(parties(team, rank, call), bytes);
  } else if (call.collective == "scatter") {
    for (const int member : team.members) {
      send({member_named(team, call), member}, bytes / static_cast<double>(team.members.size()));
    }
  } else {
    operation.collective =
        traffic::parse_collective(call.collective == "gather" ? "incast" : call.collective);
    operation.async = async;
    if (has_root(operation.collective)) {
      member_named(team, call);
      operation.root = call.root;
    }
    builder.communicate(rank, team.members, team.number, operation, bytes);
  }
}

/// Builds the program. Sends and receives that NCCL ran as one group run together. With `async`, no
/// call waits for an earlier one.
traffic::Program write_program(const Plan& plan, double scale, bool async) {
  ProgramBuilder builder(static_cast<int>(plan.ranks.size()), scale);
  for (int rank = 0; rank < std::ssize(plan.ranks); ++rank) {
    const NcclCall* last = nullptr;
    for (const NcclCall* call : plan.ranks[rank]) {
      const bool pending = last != nullptr && (is_pairwise(last) || last->collective == "scatter");
      const bool grouped = pending && is_pairwise(call) &&
                           call->communicator == last->communicator &&
                           call->op_count == last->op_count;
      if (!async && pending && !grouped) {
        builder.wait(rank);
      }
      if (call->size > Bytes{}) {
        add_call(builder, rank, plan.teams.at(call->communicator), *call, async);
      }
      last = call;
    }
  }
  return builder.program();
}

}  // namespace

Replay replay_of(const NcclLog& log, double scale) {
  constexpr auto nothing = "no call in it moves data between ranks; give a log of several ranks";
  if (log.calls.size() > max_operations) {
    throw InputError("{} calls are too many; cut the log to one step", log.calls.size());
  }
  const auto gpus = calls_by_gpu(log);
  if (gpus.empty()) {
    throw InputError(nothing);
  }
  std::optional<Plan> plan = plan_from_one_rank(log, gpus);
  if (!plan) {
    plan = Plan{gpus, find_teams(log, gpus)};
    drop_unmatched(*plan);
  }
  Replay replay{write_program(*plan, scale, false), plan->warnings};
  if (replay.program.groups.empty()) {
    throw InputError(nothing);
  }
  try {
    validate(replay.program);
  } catch (const InputError&) {
    // NCCL's calls return at once, so ranks are free to order their communicators differently.
    replay.program = write_program(*plan, scale, true);
    validate(replay.program);
    replay.warnings.emplace_back(
        "the ranks' calls would deadlock if each waited for the last, so the communicators run "
        "side by side");
  }
  return replay;
}

}  // namespace railyard
