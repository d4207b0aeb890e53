#include "controller/cli/commands.hpp"

#include <unistd.h>

#include "common/numbers.hpp"
#include "controller/system/fd.hpp"

namespace railyard {

void print(std::string_view text) {
  try {
    write_all(STDOUT_FILENO, text);
  } catch (const MachineError& error) {
    throw MachineError(std::string("standard output: ") + error.what() + "; send it elsewhere");
  }
}

int finish(const Printout& printout, bool json, ExitCode code) {
  print(json ? printout.json : printout.text);
  return static_cast<int>(code);
}

Value without_suffix(Value value, std::string_view suffix) {
  if (value.text.ends_with(suffix)) {
    value.text.resize(value.text.size() - suffix.size());
  }
  return value;
}

int parse_count(std::string_view text) {
  const int count = to_number<int>(text).value_or(0);
  if (count < 1) {
    throw InputError("\"" + std::string(text) +
                     "\" is not a count: give a whole number from 1, such as 100");
  }
  return count;
}

}  // namespace railyard
