// A property test checks a rule on many generated values, here with the RapidCheck library. The
// seed is fixed, so every run tries the same values. To try others, set a variable such as
// RC_PARAMS="seed=7 max_success=5000".
#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdlib>
#include <functional>

namespace railyard {

/// Runs `property` many times. It should draw its values, and return a description of the first
/// thing that is wrong, or "" if the rule holds.
inline void expect_property(const std::function<std::string()>& property) {
  setenv("RC_PARAMS", "seed=1 max_success=50", 0);
  const auto result = rc::detail::checkTestable([&] {
    if (const std::string problem = property(); !problem.empty()) {
      RC_FAIL(problem);
    }
  });
  std::ostringstream message;
  printResultMessage(result, message);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << message.str();
}

/// Draws a number from `least` to `most`, with both included.
inline int draw(int least, int most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

inline std::string draw_from(const std::vector<std::string>& choices) {
  return choices[draw(0, static_cast<int>(choices.size()) - 1)];
}

inline std::string in_any_case(std::string text) {
  for (char& letter : text) {
    letter = static_cast<char>(draw(0, 1) == 0 ? std::tolower(letter) : std::toupper(letter));
  }
  return text;
}

}  // namespace railyard
