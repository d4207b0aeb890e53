// A figure is one number about a workload, such as its time or its bus bandwidth. A figure appears
// in result.json, in the bounds of `expect`, in a sweep's columns, in `compare` and in report.html.
// All of those read the table in figures.cpp, so a new figure is one new row there.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace railyard {

struct WorkloadResult;

struct WorkloadFigure {
  /// The unit decides how a bound is written, and how a value is printed.
  enum class Unit : std::uint8_t {
    seconds,    ///< Fabric time. The key ends in "_s", and a bound is like "300us".
    bandwidth,  ///< GB/s. The key ends in "_GBps", and a bound is like "90GB/s".
    share,      ///< From 0 to 1.
    ratio,      ///< From 0 to `largest_ratio`.
    count,      ///< A whole number from 0.
  };

  /// Which workloads have the figure. A bound on any other workload is refused as bad input.
  enum class Of : std::uint8_t {
    any_workload,       ///< Even one that failed.
    finished_workload,  ///< Any that did not fail.
    collective,         ///< A collective that did not fail, and not a job or a replay.
    job,                ///< A job that did not fail.
  };

  /// Where the figure is shown, as a set of bits. Every figure can be bounded.
  enum Shown : std::uint8_t {
    only_in_bounds = 0,
    in_result = 1,       ///< A key of each workload in result.json.
    in_sweep_files = 2,  ///< sweep.csv, runs.csv and sweep.json.
    in_sweep_table = 4,  ///< The table that `sweep` prints.
    in_compare = 8,
    in_result_page = 16,  ///< The table of a run's report.html.
    in_sweep_page = 32,   ///< The table of a sweep's report.html.
    everywhere = 63,
  };

  /// Gives nothing if the workload lacks the figure.
  using Getter = std::optional<double> (*)(const WorkloadResult& workload);

  /// No argument has a default, so a row that lacks a part does not compile.
  constexpr WorkloadFigure(const char* json_key, const char* message_label,
                           const char* page_heading, Unit its_unit, Of which_workloads,
                           unsigned where_shown, const char* its_description, Getter getter)
      : key(json_key),
        label(message_label),
        heading(page_heading),
        unit(its_unit),
        of(which_workloads),
        shown(where_shown),
        description(its_description),
        value(getter) {}

  const char* key;      ///< In JSON and CSV: "busbw_GBps".
  const char* label;    ///< In the message of a bound that failed: "bus bandwidth".
  const char* heading;  ///< Of its column in report.html: "Bus GB/s".
  Unit unit;
  Of of;
  unsigned shown;
  const char* description;  ///< Whole sentences, for the JSON Schemas.
  Getter value;

  /// The key without its unit: "busbw".
  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::string min_key() const { return "min_" + name(); }
  [[nodiscard]] std::string max_key() const { return "max_" + name(); }
  /// The title of its column in a terminal: "busbw GB/s".
  [[nodiscard]] std::string title() const;
  /// A value with its unit, as a message shows it: "12.5 GB/s".
  [[nodiscard]] std::string text(double number) const;
};

inline constexpr double largest_ratio = 1e6;

/// Every figure, in the order in which bounds are judged and report.html lists them.
std::span<const WorkloadFigure> workload_figures();
/// The figures of one output, in the order of its columns.
std::vector<const WorkloadFigure*> figures_shown(WorkloadFigure::Shown output);
/// The same without time and slowdown, whose columns each table designs itself, with ranges, bars
/// or changes.
std::vector<const WorkloadFigure*> plain_columns(WorkloadFigure::Shown output);

/// Reports draw these three, and compare them with predictions and with earlier runs.
extern const WorkloadFigure& time_figure;
extern const WorkloadFigure& slowdown_figure;
extern const WorkloadFigure& busbw_figure;

}  // namespace railyard
