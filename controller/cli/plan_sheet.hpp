// Figures that each carry their unit and say where they come from, as text and as JSON.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "common/units.hpp"
#include "controller/report/text/json.hpp"

namespace railyard {

/// A figure, and one of: given, published, preliminary, assumed, fitted, derived, predicted.
template <typename T>
struct Sourced {
  T value{};
  std::string basis = "assumed";
};

class Sheet {
 public:
  using Number = std::variant<std::int64_t, double>;

  /// A figure without a label is only for JSON.
  void add(std::string key, Number value, std::string label, std::string text, std::string basis);
  void add_count(std::string key, std::string label, const Sourced<std::int64_t>& count);
  /// Adds "_Gbps" to the key.
  void add_rate(const std::string& key, std::string label, const Sourced<BitRate>& rate);
  /// Adds "_s" to the key.
  void add_time(const std::string& key, std::string label, const Sourced<Seconds>& time);
  void add_share(std::string key, std::string label, const Sourced<double>& share);
  void add_ratio(std::string key, std::string label, const Sourced<double>& ratio);

  [[nodiscard]] std::string table() const;
  /// Each key with its value, and under "basis" with that.
  [[nodiscard]] Json json() const;

 private:
  struct Figure {
    std::string key;
    Number value;
    std::string label;
    std::string text;
    std::string basis;
  };
  std::vector<Figure> figures_;
};

/// "12.3%"
std::string percent_text(double share);
/// "456 GB/s"
std::string gigabytes_text(BitRate rate);

}  // namespace railyard
