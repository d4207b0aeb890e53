// The flags as typed, between the parser that collects them and the code that interprets them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace railyard::traffic {

/// By long name with its dashes; `-T` has no long name, and the collective is "collective".
using Flags = std::map<std::string, std::string, std::less<>>;

/// nccl-tests' flags for GPUs, threads and CUDA, each with the one value that holds here.
struct FixedFlag {
  const char* short_name;
  const char* name;
  const char* value;
};
std::vector<FixedFlag> fixed_flags();

/// Throws InputError. Returns nothing if it has printed the help or the version.
std::optional<Flags> collect_flags(const std::vector<std::string>& arguments);

}  // namespace railyard::traffic
