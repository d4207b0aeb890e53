// Many tests check that bad input is refused with a helpful message. This header lets them list
// such inputs, and get the message as a string to match.
#pragma once

#include <functional>
#include <string>

#include "common/errors.hpp"

namespace railyard {

/// A piece of bad input, and part of the message that it must get.
struct BadInput {
  std::string text;
  std::string message;
};

/// Calls `read`, and returns the message of the InputError that it throws.
inline std::string refusal(const std::function<void()>& read) {
  try {
    read();
  } catch (const InputError& error) {
    return error.what();
  }
  return "the input was accepted";
}

}  // namespace railyard
