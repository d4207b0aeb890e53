// What the user sees on standard error while waiting.
#pragma once

#include <functional>
#include <string>

namespace railyard {

using Progress = std::function<void(const std::string&)>;

/// Prints the line behind the time since the first one.
void show_progress(const std::string& line);
void show_warning(const std::string& line);

}  // namespace railyard
