// Holds a run against an earlier result, to catch regressions.
#pragma once

#include <filesystem>

#include "controller/input/document/json_input.hpp"
#include "controller/model/result/result.hpp"

namespace railyard {

struct BaselineRequest {
  std::filesystem::path path;    ///< A result.json, or its folder.
  double tolerance = 0;          ///< The share by which a time may grow.
  bool allow_unmatched = false;  ///< What cannot be compared gets a warning, not a refusal.
  std::filesystem::path output;  ///< The result.json that the run will write.
};

class Baseline {
 public:
  /// Reads the whole file, which may then be overwritten. `start` is the result before any case.
  /// Throws InputError unless the baseline is complete, trusted, and of the same work.
  Baseline(BaselineRequest request, const Result& start, const Scenario& scenario);

  [[nodiscard]] std::string file() const { return request_.path; }
  /// The result with its earlier times, its warnings, and a failed expectation for each regression.
  [[nodiscard]] Result judge(Result result) const;
  [[nodiscard]] std::vector<std::string> warnings(const Result& result) const;

 private:
  void check_is_sound() const;
  void check_fits(const JsonInput& planned);

  BaselineRequest request_;
  JsonInput document_;
  std::vector<std::string> not_compared_;
};

}  // namespace railyard
