// `compare` and `--baseline` need only a small part of a result. They must also take files that
// were cut down by hand, or that a later release wrote with new keys. A digest is that small part.
// It is read from a file by input/files/digest_file.hpp, or made from a Result by digest_of().
#pragma once

#include <map>

#include "controller/model/result/figures.hpp"
#include "controller/model/result/result.hpp"

namespace railyard {

/// Settings as a message would show them, by their keys in result.json: {"seed", "1"}. A setting
/// that a file lacks is absent.
using Settings = std::map<std::string, std::string>;

inline const std::vector<std::string> scenario_settings{"scenario", "fabric", "seed"};
inline const std::vector<std::string> environment_settings{
    "on", "launcher", "kernel", "transport", "clock", "dilation", "ports", "version"};
/// Two workloads that differ in one of these did different work.
inline const std::vector<std::string> work_settings{"collective", "size_bytes", "ranks", "scale"};

struct WorkloadDigest {
  std::string name;
  Settings work;
  std::string collective;
  int ranks = 0;
  Bytes size;
  std::string status;
  bool trusted = true;
  std::map<const WorkloadFigure*, double> values;  ///< Of the figures that `compare` shows.

  [[nodiscard]] std::optional<double> value(const WorkloadFigure& figure) const {
    return values.contains(&figure) ? std::optional(values.at(&figure)) : std::nullopt;
  }
};

struct CaseDigest {
  std::string name;
  bool passed = true;
  bool trusted = true;
  std::vector<std::string> doubts;
  std::vector<Fault> faults;  ///< A QoS profile has only its name, as in result.json.
  std::vector<WorkloadDigest> workloads;
};

struct RunDigest {
  Settings settings;  ///< Those of the scenario and of the environment.
  bool complete = true;
  bool passed = true;
  std::vector<CaseDigest> cases;
};

RunDigest digest_of(const Result& result);

}  // namespace railyard
