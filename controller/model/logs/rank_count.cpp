#include "controller/model/logs/rank_count.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/text.hpp"
#include "controller/model/logs/words.hpp"

namespace railyard {
namespace {

/// A table prints bandwidths with two decimals, so each is off by at most this much.
constexpr double bandwidth_rounding = 0.00501;
constexpr int no_rank_limit = 1 << 24;

struct RankRange {
  int least = 1;
  int most = no_rank_limit;

  [[nodiscard]] bool holds(int ranks) const { return least <= ranks && ranks <= most; }
};

/// Returns how many times the row's `count` elements go into its size, or 0 if that is not known.
std::uint64_t blocks_in(const TestsRow& row) {
  const std::optional<NcclType> type = nccl_type(row.datatype);
  const std::uint64_t elements = type ? row.size.count / type->bytes : 0;
  return row.count > 0 && elements % row.count == 0 ? elements / row.count : 0;
}

/// All-reduce on n ranks has busbw / algbw = 2(n - 1) / n, so n = 2 / (2 - ratio). Both figures are
/// rounded, which leaves a range. It is one number for tens of ranks, and widens with thousands.
RankRange ranks_by_bandwidth(const TestsTiming& timing) {
  const double algbw = timing.algbw_GBps;
  const double busbw = timing.busbw_GBps;
  if (!(algbw > bandwidth_rounding) || !std::isfinite(algbw) || !std::isfinite(busbw)) {
    return {};
  }
  const auto ranks_at = [](double ratio) {
    return std::clamp<double>(ratio < 2 ? 2 / (2 - ratio) : no_rank_limit, 1, no_rank_limit);
  };
  const double least = ranks_at((busbw - bandwidth_rounding) / (algbw + bandwidth_rounding));
  const double most = ranks_at((busbw + bandwidth_rounding) / (algbw - bandwidth_rounding));
  return {static_cast<int>(std::ceil(least)), static_cast<int>(most)};
}

/// Returns the numbers of ranks that fit every row. Rows that contradict each other say nothing.
RankRange ranks_by_rows(const TestsRun& run) {
  const Names blocked{"all_gather", "reduce_scatter", "all_to_all", "gather", "scatter"};
  const bool has_blocks = !run.collectives.empty() && contains(blocked, run.collectives.front());
  RankRange range;
  for (const TestsRow& row : run.rows) {
    RankRange own;
    if (run.collectives == Names{"all_reduce"}) {
      own = ranks_by_bandwidth(row.out_of_place);
    } else if (const auto blocks = blocks_in(row);
               has_blocks && blocks > 1 && blocks < no_rank_limit) {
      own = {static_cast<int>(blocks), static_cast<int>(blocks)};
    }
    range = {std::max(range.least, own.least), std::min(range.most, own.most)};
  }
  return range.least <= range.most && range.least < no_rank_limit ? range : RankRange{};
}

struct ListSummary {
  int lines = 0;
  int total = 0;      ///< One more than the highest rank, which counts all communicators.
  int per_group = 0;  ///< The least number of ranks that one communicator has.
};

ListSummary summary_of(const ListedRanks& listed) {
  ListSummary list;
  for (const auto& [group, ranks] : listed) {
    list.lines += static_cast<int>(ranks.size());
    list.total = std::max(list.total, std::min(*ranks.rbegin(), no_rank_limit) + 1);
    list.per_group = std::max(list.per_group, static_cast<int>(ranks.size()));
  }
  list.per_group = listed.size() == 1 ? list.total : list.per_group;
  return list;
}

}  // namespace

std::optional<int> least_ranks(const TestsRun& run, const ListedRanks& listed) {
  const int ranks = summary_of(listed).per_group;
  const bool shows_several = std::ranges::any_of(run.rows, [](const TestsRow& row) {
    return blocks_in(row) > 1 || row.out_of_place.busbw_GBps > row.out_of_place.algbw_GBps;
  });
  return ranks == 0 || (ranks == 1 && shows_several) ? std::nullopt : std::optional(ranks);
}

void count_ranks(TestsRun& run, const ListedRanks& listed, LogWarnings& warnings) {
  const ListSummary list = summary_of(listed);
  const RankRange fitting = ranks_by_rows(run);
  const bool has_gaps = list.lines < list.total;
  run.groups = std::max(1, static_cast<int>(listed.size()));
  run.ranks.reset();
  if (!listed.empty() && !has_gaps && list.per_group >= fitting.least) {
    run.ranks = list.per_group;
    if (!fitting.holds(list.per_group)) {
      warnings.add(run.line, fmt::format("the run lists {}, but its rows fit at most {}",
                                         counted(list.per_group, "rank"), fitting.most));
    }
    return;
  }
  run.lists_all_ranks = false;
  std::string outcome = "its number of ranks is unknown";
  if (fitting.least == fitting.most && fitting.least >= list.per_group) {
    run.ranks = fitting.least;
    run.groups = std::max(run.groups, list.total / fitting.least);
    outcome = fmt::format("its number of ranks, {}, is taken from its rows", *run.ranks);
  } else if (listed.size() == 1 && fitting.holds(list.total)) {
    run.ranks = list.total;
    outcome = fmt::format("it is taken to have {} ranks, by the highest one listed", *run.ranks);
  }
  if (!listed.empty()) {
    warnings.add(run.line,
                 fmt::format("the run's list of devices has lines left out, so {}", outcome));
  } else if (!run.rows.empty()) {
    warnings.add(run.line, "the run has no list of devices, so " + outcome);
  }
}

}  // namespace railyard
