// The output of `railyard plan` opens with a sheet: a list of figures, each with its unit and its
// basis. The basis says where the figure came from, for example that the user gave it or that it
// was assumed. A figure is added to a Sheet once, and then appears in both the table and the JSON.
#pragma once

#include <fmt/core.h>

#include "controller/analysis/predict/hardware.hpp"
#include "controller/report/text/columns.hpp"
#include "controller/report/text/json_parts.hpp"

namespace railyard {

/// Formats 0.123 as "12.3%".
inline std::string percent_text(double share) { return fmt::format("{:.1f}%", share * 100); }

/// Formats a rate like "456 GB/s".
inline std::string gigabytes_text(BitRate rate) {
  const double gigabytes = gigabytes_per_second(rate);
  return gigabytes >= 100 ? fmt::format("{:.0f} GB/s", gigabytes)
                          : fmt::format("{:.3g} GB/s", gigabytes);
}

class Sheet {
 public:
  /// Adds a figure, as `key` and `value` in the JSON, and as `label` and `text` in the table. A
  /// figure with an empty `label` appears only in the JSON.
  void add(const std::string& key, Json value, const std::string& label, const std::string& text,
           predict::Basis basis) {
    const char* basis_name = predict::basis_names.at(static_cast<std::size_t>(basis));
    values_[key] = std::move(value);
    bases_[key] = basis_name;
    if (!label.empty()) {
      rows_.push_back({label, text, basis_name});
    }
    preliminary_ = preliminary_ || basis == predict::Basis::preliminary;
  }
  void add_count(const char* key, const char* label, std::int64_t count, predict::Basis basis) {
    add(key, count, label, std::to_string(count), basis);
  }
  void add_rate(const std::string& key, const std::string& label, predict::Sourced<BitRate> rate) {
    add(key + "_Gbps", rate.value / 1_Gbps, label,
        fmt::format("{} = {} per direction", rate.value, gigabytes_text(rate.value)), rate.basis);
  }
  void add_time(const std::string& key, const char* label, predict::Sourced<Seconds> time) {
    add(key + "_s", time.value.count(), label, to_string(time.value), time.basis);
  }
  void add_share(const char* key, const char* label, predict::Sourced<double> share) {
    add(key, share.value, label, percent_text(share.value), share.basis);
  }
  void add_ratio(const char* key, const char* label, predict::Sourced<double> ratio) {
    add(key, ratio.value, label, fmt::format("{:.3g}:1", ratio.value), ratio.basis);
  }
  /// Adds the number and rate of a GPU's network ports, and its scale-up links (such as NVLink).
  void add_ports(const predict::Hardware& hardware);
  /// Adds what add_ports() does, and the links' efficiencies, latencies and oversubscription.
  void add_links(const predict::Hardware& hardware);

  [[nodiscard]] std::string table() const {
    return align_columns(rows_, "<<<") +
           (preliminary_ ? "What follows from a preliminary figure is preliminary too.\n" : "");
  }
  /// Returns each key with its value, and then an object "basis" that has each key's basis.
  [[nodiscard]] Json json() const {
    Json document = values_;
    document["basis"] = bases_;
    return document;
  }

 private:
  std::vector<Row> rows_;
  Json values_;
  Json bases_;
  bool preliminary_ = false;
};

}  // namespace railyard
