// A few of Railyard's settings come from environment variables. This function reads one, so that
// all of them treat defaults and errors alike.
#pragma once

#include <cstdlib>
#include <string>

#include "common/errors.hpp"

namespace railyard {

/// Returns what `parse` makes of the variable's value, or of `usual` if the variable is unset or
/// empty. If `parse` throws InputError, the variable's name is put before the message.
template <typename Parse>
auto setting(const char* variable, const char* usual, Parse parse) {
  const char* value = std::getenv(variable);
  try {
    return parse(value == nullptr || *value == '\0' ? usual : value);
  } catch (const InputError& error) {
    throw InputError(std::string(variable) + ": " + error.what());
  }
}

}  // namespace railyard
