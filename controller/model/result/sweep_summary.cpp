#include "controller/model/result/sweep_summary.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "common/lists.hpp"

namespace railyard {
namespace {

using Rows = std::vector<SummaryRow>;

void add_runs(const Sweep& sweep, const SweepPoint& point, const Names& values, Rows& rows) {
  for (const CaseResult& outcome : point.result->cases) {
    for (const WorkloadResult& workload : outcome.workloads) {
      auto row = std::ranges::find_if(rows, [&](const SummaryRow& other) {
        return other.case_name == outcome.name && other.workload == workload.asked.name;
      });
      if (row == rows.end()) {
        row = rows.insert(row, {values, outcome.name, workload.asked.name});
      }
      row->runs.emplace_back(&outcome, &workload);
      if (!sweep.each_link.empty() && !outcome.faults.empty()) {
        row->cable = *find_cable(point.lab->fabric.cables, outcome.faults[0].fault.links.at(0));
      }
    }
  }
}

void rank_cables(Rows& rows) {
  // A cable's damage is its share of failed runs, and then its worst slowdown. Slowdowns are
  // rounded to hundredths, as in the table, so that cables which look equal there share a rank.
  std::map<std::string, std::pair<double, double>> damage;
  for (const SummaryRow& row : rows) {
    if (row.cable) {
      auto& [failures, worst] = damage[row.case_name];
      failures += static_cast<double>(row.failed()) / static_cast<double>(row.runs.size());
      worst =
          std::max(worst, std::round(100 * row.spread(slowdown_figure).value_or(Spread{}).mean));
    }
  }
  std::multimap<int, SummaryRow> ranked;  // Cables of equal rank stay in the fabric's order.
  for (SummaryRow& row : rows) {
    if (row.cable) {
      const auto own = damage.at(row.case_name);
      row.rank = 1 + static_cast<int>(std::ranges::count_if(
                         damage, [&](const auto& other) { return other.second > own; }));
    }
    ranked.emplace(row.rank, row);
  }
  std::ranges::transform(ranked, rows.begin(), [](const auto& entry) { return entry.second; });
}

}  // namespace

int SummaryRow::failed() const {
  return static_cast<int>(
      std::ranges::count_if(runs, [](const auto& run) { return run.second->error.has_value(); }));
}

bool SummaryRow::trusted() const {
  return std::ranges::all_of(runs, [](const auto& run) { return run.first->doubts.empty(); });
}

bool SummaryRow::passed() const {
  return trusted() && std::ranges::all_of(runs, [](const auto& run) {
           return run.first->failed_expectations.empty();
         });
}

std::vector<double> SummaryRow::samples(const WorkloadFigure& figure) const {
  std::vector<double> samples;
  for (const auto& [outcome, result] : runs) {
    if (const auto sample = figure.value(*result)) {
      samples.push_back(*sample);
    }
  }
  return samples;
}

std::optional<Spread> SummaryRow::spread(const WorkloadFigure& figure) const {
  const std::vector<double> samples = this->samples(figure);
  if (samples.empty()) {
    return std::nullopt;
  }
  const auto count = static_cast<double>(samples.size());
  const auto [min, max] = std::ranges::minmax(samples);
  // The mean is clamped, because rounding could put the mean of equal samples outside their range.
  Spread found{std::clamp(std::reduce(samples.begin(), samples.end()) / count, min, max), min, max};
  if (samples.size() > 1) {
    double squares = 0;
    for (const double sample : samples) {
      squares += (sample - found.mean) * (sample - found.mean);
    }
    found.deviation = std::sqrt(squares / (count - 1));
  }
  return found;
}

Names summary_keys(const Sweep& sweep) {
  Names keys;
  for (const SweepKey& key : sweep.keys) {
    if (!key.is_seed()) {
      keys.push_back(key.given);
    }
  }
  return keys;
}

std::vector<SummaryRow> summarise(const Sweep& sweep) {
  std::map<Names, std::size_t> indexes;
  std::vector<Rows> groups;
  for (const SweepPoint& point : sweep.points) {
    Names values;
    for (std::size_t i = 0; i < sweep.keys.size(); ++i) {
      if (!sweep.keys[i].is_seed()) {
        values.push_back(point.values[i]);
      }
    }
    const std::size_t index = indexes.emplace(values, indexes.size()).first->second;
    groups.resize(indexes.size());
    if (point.result) {
      add_runs(sweep, point, values, groups[index]);
    }
  }
  Rows rows;
  for (Rows& group : groups) {
    rank_cables(group);
    append(rows, group);
  }
  return rows;
}

}  // namespace railyard
