#include "trafficgen/transport/name_filter.hpp"

#include <algorithm>
#include <string>

#include "common/text.hpp"

namespace railyard::traffic {

bool filter_admits(std::string_view filter, std::string_view name, std::optional<int> port) {
  const auto take = [&](char mark) {
    const bool present = filter.starts_with(mark);
    filter.remove_prefix(present ? 1 : 0);
    return present;
  };
  const bool excludes = take('^');
  const bool exact = take('=');
  const auto matches = [&](const std::string& item) {
    const std::vector<std::string> fields = split(trim(item), ':');
    return !fields.empty() && (exact ? name == fields[0] : name.starts_with(fields[0])) &&
           (!port || fields.size() == 1 || fields[1] == std::to_string(*port));
  };
  return filter.empty() || std::ranges::any_of(split(filter, ','), matches) != excludes;
}

}  // namespace railyard::traffic
