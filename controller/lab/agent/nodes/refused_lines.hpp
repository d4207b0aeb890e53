// FRR loads a configuration line by line, and carries on after a line that it refuses. A typing
// mistake thus leaves a router that runs, without the setting that was meant. This reads the
// refusals out of what vtysh printed.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace railyard {

struct RefusedLine {
  int line = 0;  ///< It counts from 1, and is 0 if FRR did not say which line it refused.
  std::string text;
  std::string reason;  ///< FRR's own words.
};

/// Returns the refused lines of the file `config`, in order. `loaded` is the output of `vtysh -f`.
/// FRR 10 refuses some lines as a group, without naming the bad one. The lines are then typed in
/// again one by one, and `typed` is the transcript of that.
std::vector<RefusedLine> refused_lines(std::string_view config, std::string_view loaded,
                                       std::string_view typed);

}  // namespace railyard
