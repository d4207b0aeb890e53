#include "controller/report/html/sweep_figures.hpp"

#include <algorithm>

#include "common/text.hpp"
#include "controller/report/html/curves.hpp"
#include "controller/report/html/fabric_drawing.hpp"
#include "controller/report/html/page.hpp"

namespace railyard::html {
namespace {

constexpr std::size_t most_chart_pairs = 24;

/// Returns the name's index in the list, after adding it if it is missing.
std::size_t index_in(Names& names, const std::string& name) {
  const auto index = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
  if (index == names.size()) {
    names.push_back(name);
  }
  return index;
}

/// One workload's rows, as curves over one key.
class CurveSet {
 public:
  CurveSet(const Names& keys, std::size_t key, Names values, bool name_cases)
      : keys_(keys), key_(key), values_(std::move(values)), name_cases_(name_cases) {}

  void add(const SummaryRow& row) {
    const std::string others = settings_of(keys_, row.values, key_);
    const std::size_t curve =
        index_in(names_, !name_cases_ && !others.empty()
                             ? others
                             : row.case_name + (others.empty() ? "" : ", ") + others);
    rows_.resize(names_.size());
    rows_[curve].emplace_back(index_in(values_, row.values.at(key_)), &row);
    workload_ = row.workload;
    has_bandwidth_ = has_bandwidth_ || row.spread(busbw_figure);
  }

  /// Adds the charts for each group of `most_curves` curves, as one or two charts side by side.
  void draw(std::vector<Markup>& pairs) const {
    for (std::size_t first = 0; first < names_.size(); first += most_curves) {
      Markup both = chart(first, name_cases_ ? slowdown_figure : time_figure);
      if (has_bandwidth_ || name_cases_) {
        both += chart(first, has_bandwidth_ ? busbw_figure : time_figure);
      }
      pairs.push_back(markup("<div class=\"pair\">{}</div>\n", both));
    }
  }

 private:
  [[nodiscard]] Markup chart(std::size_t first, const WorkloadFigure& figure) const {
    CurveChart made{
        .title = &figure == &busbw_figure
                     ? fmt::format("Bus bandwidth of {}, GB/s", workload_)
                     : (&figure == &time_figure ? "Time of " : "Slowdown of ") + workload_,
        .key = keys_[key_],
        .values = values_,
        .tick_text = [&figure](double tick) {
          return &figure == &time_figure
                     ? time_text(Seconds{tick})
                     : fmt::format("{:g}{}", tick, &figure == &busbw_figure ? "" : "×");
        }};
    for (std::size_t i = first; i < std::min(names_.size(), first + most_curves); ++i) {
      Curve& curve = made.curves.emplace_back(Curve{names_[i]});
      for (const auto& [value, row] : rows_[i]) {
        curve.points.push_back({value, row->samples(figure), row->failed() > 0, !row->trusted()});
      }
    }
    return curve_figure(made);
  }

  const Names& keys_;
  std::size_t key_;
  Names values_;
  bool name_cases_;
  std::string workload_;
  bool has_bandwidth_ = false;
  Names names_;
  std::vector<std::vector<std::pair<std::size_t, const SummaryRow*>>> rows_;
};

const Fabric& fabric_of(const Sweep& sweep, const SummaryRow& row) {
  const auto point = std::ranges::find_if(sweep.points, [&](const SweepPoint& candidate) {
    return candidate.result && !candidate.result->cases.empty() &&
           &candidate.result->cases.front() == row.runs.front().first;
  });
  return (point != sweep.points.end() ? *point : sweep.points.front()).lab->fabric;
}

}  // namespace

std::string settings_of(const Names& keys, const Names& values,
                        std::optional<std::size_t> left_out) {
  Names settings;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (i != left_out) {
      settings.push_back(keys[i] + "=" + values.at(i));
    }
  }
  return join(settings, " ");
}

Markup sweep_curves(const Sweep& sweep, const std::vector<SummaryRow>& rows) {
  const Names keys = summary_keys(sweep);
  if (keys.empty() || rows.empty()) {
    return "";
  }
  std::vector<Names> values(keys.size());
  Names cases;
  for (const SummaryRow& row : rows) {
    index_in(cases, row.case_name);
    for (std::size_t i = 0; i < keys.size(); ++i) {
      index_in(values[i], row.values.at(i));
    }
  }
  const auto key =
      static_cast<std::size_t>(std::ranges::max_element(values, {}, &Names::size) - values.begin());
  Names workloads;
  std::vector<CurveSet> sets;
  for (const SummaryRow& row : rows) {
    const std::size_t index = index_in(workloads, row.workload);
    if (index == sets.size()) {
      sets.emplace_back(keys, key, values[key], cases.size() > 1);
    }
    sets[index].add(row);
  }
  std::vector<Markup> pairs;
  for (std::size_t i = 0; i < sets.size() && pairs.size() <= most_chart_pairs; ++i) {
    sets[i].draw(pairs);
  }
  Markup charts;
  for (std::size_t i = 0; i < std::min(pairs.size(), most_chart_pairs); ++i) {
    charts += pairs[i];
  }
  if (pairs.size() > most_chart_pairs) {
    charts += markup(R"(<p class="aside">The other curves are left out; sweep.csv has all.</p>)");
  }
  return markup("<section><h2>Curves over {}</h2>{}</section>\n", keys[key], charts);
}

Markup damage_figure(const Sweep& sweep, std::span<const SummaryRow> rows) {
  struct Damage {
    double slowdown = 1;
    bool fails = false;
  };
  std::map<Port, Damage> damages;
  double worst = noticeable_slowdown;
  for (const SummaryRow& row : rows) {
    if (row.cable) {
      Damage& damage = damages[row.cable->a];
      damage.slowdown =
          std::max(damage.slowdown, row.spread(slowdown_figure).value_or(Spread{}).mean);
      damage.fails = damage.fails || row.failed() > 0;
      worst = std::max(worst, damage.slowdown);
    }
  }
  const Fabric& fabric = fabric_of(sweep, rows.front());
  std::vector<DrawnCable> cables;
  for (const Cable& cable : fabric.cables) {
    DrawnCable& drawn = cables.emplace_back(DrawnCable{cable.a, cable.b});
    std::string outcome = "not tried";
    if (const auto found = damages.find(cable.a); found != damages.end()) {
      const auto [slowdown, fails] = found->second;
      drawn.shade = std::max(1, shade_of((slowdown - 1) / (worst - 1)));
      drawn.broken = fails;
      outcome = fails ? "a workload fails" : times(slowdown);
    }
    drawn.tooltip = fmt::format("{} to {}: {}", cable.a, cable.b, outcome);
  }
  Markup legend = damages.size() < cables.size() ? cable_legend(0, false, "not tried") : "";
  for (int shade = 1; shade <= darkest_shade; ++shade) {
    legend += cable_legend(shade, false, "up to " + times(1 + (worst - 1) * shade / darkest_shade));
  }
  if (std::ranges::any_of(cables, &DrawnCable::broken)) {
    legend += cable_legend(0, true, "a workload fails");
  }
  return figure("The slowdown that each cable causes", draw_fabric(fabric, cables, {}), legend,
                "Of the workload that suffers most, when only that cable has the fault.");
}

}  // namespace railyard::html
