#include "controller/input/document/place.hpp"

#include "common/errors.hpp"

namespace railyard {

std::string to_string(const Place& place) {
  std::string text = place.file;
  if (place.line > 0) {
    text += fmt::format(":{}", place.line);
    if (place.column > 0) {
      text += fmt::format(":{}", place.column);
    }
  }
  return text;
}

void fail_at(const Place& place, std::string_view problem) {
  throw InputError("{}: {}", to_string(place), problem);
}

}  // namespace railyard
