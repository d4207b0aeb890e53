#include "trafficgen/schedule/program.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "common/errors.hpp"

namespace railyard::traffic {
namespace {

constexpr Seconds longest_compute{1e6};

void validate_groups(const Program& program) {
  for (std::size_t group = 0; group < program.groups.size(); ++group) {
    const std::vector<int>& members = program.groups[group];
    const std::set<int> distinct(members.begin(), members.end());
    if (members.empty() || distinct.size() != members.size() || *distinct.begin() < 0 ||
        *distinct.rbegin() >= std::ssize(program.ranks)) {
      throw InputError("groups[{}]: list one or more distinct ranks from 0 to {}", group,
                       program.ranks.size() - 1);
    }
  }
}

void validate_operation(const Program& program, int rank, const Operation& operation) {
  if (const auto* compute = std::get_if<Compute>(&operation)) {
    if (compute->time < Seconds{} || compute->time > longest_compute) {
      throw InputError("compute_s must be from 0 to {}", longest_compute.count());
    }
  } else if (const auto* call = std::get_if<Communicate>(&operation)) {
    if (call->group < 0 || call->group >= std::ssize(program.groups)) {
      throw InputError("no group {}: the program has {} groups, counted from 0", call->group,
                       program.groups.size());
    }
    const std::vector<int>& members = program.groups[call->group];
    if (std::ranges::find(members, rank) == members.end()) {
      throw InputError("rank {} is not in group {}", rank, call->group);
    }
    validate(to_call(*call), static_cast<int>(members.size()));
  }
}

void validate_agreement(const Program& program) {
  std::map<std::pair<int, int>, std::vector<Call>> calls;  // By group and rank.
  for (int rank = 0; rank < std::ssize(program.ranks); ++rank) {
    for (const Operation& operation : program.ranks[rank]) {
      if (const auto* call = std::get_if<Communicate>(&operation)) {
        calls[{call->group, rank}].push_back(to_call(*call));
      }
    }
  }
  for (int group = 0; group < std::ssize(program.groups); ++group) {
    const int first = program.groups[group].front();
    for (const int rank : program.groups[group]) {
      if (calls[{group, rank}] != calls[{group, first}]) {
        throw InputError(
            "ranks {} and {} list different collectives for group {}: every member "
            "must list the same ones, in the same order",
            first, rank, group);
      }
    }
  }
}

/// Runs the lists in the abstract: a collective ends when all of its group have started it.
void validate_progress(const Program& program) {
  const int ranks = static_cast<int>(program.ranks.size());
  std::vector<std::map<int, int>> started(ranks);  // For each rank, a count by group.
  std::vector<std::size_t> next(ranks);
  const auto caught_up = [&](int rank, int group) {
    return std::ranges::all_of(program.groups[group], [&](int member) {
      return started[member][group] >= started[rank][group];
    });
  };
  const auto blocked = [&](int rank) {
    if (next[rank] == 0) {
      return false;
    }
    const Operation& last = program.ranks[rank][next[rank] - 1];
    if (const auto* call = std::get_if<Communicate>(&last)) {
      return !call->async && !caught_up(rank, call->group);
    }
    return std::holds_alternative<Wait>(last) &&
           !std::ranges::all_of(started[rank],
                                [&](const auto& entry) { return caught_up(rank, entry.first); });
  };
  for (bool moved = true; moved;) {
    moved = false;
    for (int rank = 0; rank < ranks; ++rank) {
      for (; next[rank] < program.ranks[rank].size() && !blocked(rank); moved = true) {
        if (const auto* call = std::get_if<Communicate>(&program.ranks[rank][next[rank]++])) {
          ++started[rank][call->group];
        }
      }
    }
  }
  for (int rank = 0; rank < ranks; ++rank) {
    if (blocked(rank)) {
      throw InputError(
          "ranks[{}][{}]: deadlock: the ranks wait for each other in different groups; "
          "reorder their collectives, or make some async",
          rank, next[rank] - 1);
    }
  }
}

}  // namespace

Call to_call(const Communicate& operation, Call base) {
  base.collective = operation.collective;
  base.size = operation.size;
  base.type = operation.type;
  base.root = operation.root;
  base.algorithm = operation.algorithm;
  base.skew = operation.skew;
  return base;
}

Bytes used_size(const Program& program) {
  Bytes total;
  for (int rank = 0; rank < std::ssize(program.ranks); ++rank) {
    for (const Operation& operation : program.ranks[rank]) {
      if (const auto* call = std::get_if<Communicate>(&operation)) {
        const std::vector<int>& group = program.groups[call->group];
        if (group.front() == rank) {
          total += used_size(to_call(*call), static_cast<int>(group.size()));
        }
      }
    }
  }
  return total;
}

void validate(const Program& program) {
  if (program.ranks.empty()) {
    throw InputError("ranks: give one list of operations for each rank");
  }
  validate_groups(program);
  for (int rank = 0; rank < std::ssize(program.ranks); ++rank) {
    for (std::size_t index = 0; index < program.ranks[rank].size(); ++index) {
      try {
        validate_operation(program, rank, program.ranks[rank][index]);
      } catch (const InputError& error) {
        throw InputError("ranks[{}][{}]: {}", rank, index, error.what());
      }
    }
  }
  validate_agreement(program);
  validate_progress(program);
}

}  // namespace railyard::traffic
