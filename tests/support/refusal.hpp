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

inline std::string refusal(const std::function<void()>& read) {
  try {
    read();
  } catch (const InputError& error) {
    return error.what();
  }
  return "the input was accepted";
}

}  // namespace railyard
