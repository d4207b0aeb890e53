#include "common/input_limits.hpp"

#include "common/errors.hpp"

namespace railyard {

void check_json_limits(std::string_view text, std::size_t max_values) {
  int depth = 0;
  std::size_t values = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (in_string || letter == '"') {
      in_string = in_string != (letter == '"');
      i += letter == '\\' ? 1 : 0;
      continue;
    }
    const bool opens = letter == '[' || letter == '{';
    depth += opens ? 1 : letter == ']' || letter == '}' ? -1 : 0;
    values += opens || letter == ',' ? 1 : 0;
    if (depth > max_nesting) {
      throw InputError(
          "the JSON is nested too deeply, beyond {} levels; check that it is the right file",
          max_nesting);
    }
    if (values > max_values) {
      throw InputError("the JSON has more than {} values; check that it is the right file",
                       max_values);
    }
  }
}

}  // namespace railyard
