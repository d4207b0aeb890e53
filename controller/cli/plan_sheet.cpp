#include "controller/cli/plan_sheet.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "controller/report/text/columns.hpp"

namespace railyard {

std::string percent_text(double share) { return fmt::format("{:.1f}%", share * 100); }

std::string gigabytes_text(BitRate rate) {
  const double gigabytes = gigabytes_per_second(rate);
  return gigabytes >= 100 ? fmt::format("{:.0f} GB/s", gigabytes)
                          : fmt::format("{:.3g} GB/s", gigabytes);
}

void Sheet::add(std::string key, Number value, std::string label, std::string text,
                std::string basis) {
  figures_.push_back({std::move(key), value, std::move(label), std::move(text), std::move(basis)});
}

void Sheet::add_count(std::string key, std::string label, const Sourced<std::int64_t>& count) {
  add(std::move(key), count.value, std::move(label), std::to_string(count.value), count.basis);
}

void Sheet::add_rate(const std::string& key, std::string label, const Sourced<BitRate>& rate) {
  add(key + "_Gbps", rate.value / 1_Gbps, std::move(label),
      fmt::format("{} = {} per direction", to_string(rate.value), gigabytes_text(rate.value)),
      rate.basis);
}

void Sheet::add_time(const std::string& key, std::string label, const Sourced<Seconds>& time) {
  add(key + "_s", time.value.count(), std::move(label), to_string(time.value), time.basis);
}

void Sheet::add_share(std::string key, std::string label, const Sourced<double>& share) {
  add(std::move(key), share.value, std::move(label), percent_text(share.value), share.basis);
}

void Sheet::add_ratio(std::string key, std::string label, const Sourced<double>& ratio) {
  add(std::move(key), ratio.value, std::move(label), fmt::format("{:.3g}:1", ratio.value),
      ratio.basis);
}

std::string Sheet::table() const {
  std::vector<Row> rows;
  for (const Figure& figure : figures_) {
    if (!figure.label.empty()) {
      rows.push_back({figure.label, figure.text, figure.basis});
    }
  }
  const bool preliminary = std::ranges::count(figures_, "preliminary", &Figure::basis) > 0;
  return align_columns(rows, "<<<") +
         (preliminary ? "What follows from a preliminary figure is preliminary too.\n" : "");
}

Json Sheet::json() const {
  Json values = Json::object();
  Json bases = Json::object();
  for (const Figure& figure : figures_) {
    std::visit([&](auto value) { values[figure.key] = value; }, figure.value);
    bases[figure.key] = figure.basis;
  }
  values["basis"] = std::move(bases);
  return values;
}

}  // namespace railyard
