// What the actions of `railyard lab` share.
#pragma once

#include <cstdint>

#include "controller/lessons/lesson.hpp"

namespace railyard {

struct LessonArguments {
  std::string action;
  std::string lesson;                ///< Taken from the front of `answers`, if it is there.
  std::vector<std::string> answers;  ///< KEY=VALUE words.
  std::string seed;
  std::string seeds;
  std::string lab;
  bool reveal = false;
  bool json = false;
};

std::vector<Lesson> shipped_lessons();
std::int64_t parse_lesson_seed(const char* option, const std::string& text);

int start_lesson(const LessonArguments& options);
int check_lesson(const LessonArguments& options);
int print_lesson_key(const LessonArguments& options);

}  // namespace railyard
