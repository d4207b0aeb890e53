// A run can take minutes, so Railyard tells the user what it is doing. Progress and warnings go to
// standard error, which leaves standard output free for results.
#pragma once

#include <functional>
#include <string>

namespace railyard {

using Progress = std::function<void(const std::string&)>;

/// Prints the line after the seconds that have passed since the first call: "[  12 s] running".
void show_progress(const std::string& line);
void show_warning(const std::string& line);

}  // namespace railyard
