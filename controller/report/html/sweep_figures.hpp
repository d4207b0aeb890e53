// The drawings of a sweep's report.
#pragma once

#include <span>

#include "controller/model/result/sweep_summary.hpp"
#include "controller/report/html/markup.hpp"

namespace railyard::html {

/// "qps=4 spines=2", without the key that is `left_out`.
std::string settings_of(const Names& keys, const Names& values,
                        std::optional<std::size_t> left_out = std::nullopt);

/// For each workload, its figures against the key with most values. Empty if only seeds vary.
Markup sweep_curves(const Sweep& sweep, const std::vector<SummaryRow>& rows);

/// The fabric, with each cable shaded by what its fault costs. The rows are of one point.
Markup damage_figure(const Sweep& sweep, std::span<const SummaryRow> rows);

}  // namespace railyard::html
