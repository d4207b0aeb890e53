// The traffic generator reads its command line in two stages. The first, declared here, knows which
// flags exist, prints the help, and collects the values as text. The second (see flag_reader.hpp)
// gives them their meaning.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace railyard::traffic {

/// The text of each flag that was given, by its long name, such as "--iters". `-T` has no long name
/// and is under "-T". The positional argument is under "collective".
using Flags = std::map<std::string, std::string, std::less<>>;

/// A flag of NVIDIA's nccl-tests that concerns GPUs, threads or CUDA. It is accepted so that
/// existing scripts work, but only with `value`, which describes what the traffic generator does
/// anyway. For example, `--ngpus` must be 1.
struct FixedFlag {
  const char* short_name;
  const char* name;
  const char* value;
};
std::vector<FixedFlag> fixed_flags();

/// Collects the flags, or throws InputError for a bad command line. Returns nothing if it has
/// printed the help or the version.
std::optional<Flags> collect_flags(const std::vector<std::string>& arguments);

}  // namespace railyard::traffic
