// Benchmarks need to know what each stage of a `railyard` command costs. time_railyard() runs the
// program as a user does. It notes the wall time and CPU time at which each progress message
// appears, and samples the memory in use.
#pragma once

#include <nlohmann/json.hpp>

#include "controller/system/files.hpp"
#include "controller/system/process.hpp"

namespace railyard {

/// The time since the command began.
struct Elapsed {
  Seconds wall{};
  Seconds cpu{};  ///< The CPU time of railyard and its children, such as virtual machines.
};

Elapsed operator-(Elapsed later, Elapsed earlier);

struct TimedRun {
  Finished finished;
  std::vector<std::pair<std::string, Elapsed>> progress;
  Elapsed total;
  /// The largest sample of the memory in use. It counts the processes' anonymous pages and the
  /// files that they hold open, such as virtual machines' memory, images and snapshots.
  Bytes peak_memory;

  /// Returns when the first progress message with this text came. Throws MachineError if none did.
  [[nodiscard]] Elapsed at(std::string_view text) const;
  /// Parses the standard output as JSON. If it is not JSON, this throws a MachineError that quotes
  /// the end of the standard error.
  [[nodiscard]] nlohmann::json document() const;
};

TimedRun time_railyard(std::vector<std::string> arguments,
                       std::map<std::string, std::string> env = {},
                       const fs::path& program = sibling_program("railyard"));

/// Returns a folder for a benchmark's files, beside the folder of the built programs.
fs::path scratch_folder(const std::string& benchmark);

}  // namespace railyard
