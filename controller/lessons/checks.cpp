#include "controller/lessons/checks.hpp"

namespace railyard {

LessonCheck check_of(int lesson) {
  static const std::map<int, LessonCheck> checks{
      {1, check_semantics}, {2, check_ring},     {3, check_planes},       {4, check_rails},
      {5, check_ecmp},      {6, check_lossless}, {7, check_hidden_fault},
  };
  const auto found = checks.find(lesson);
  return found == checks.end() ? nullptr : found->second;
}

}  // namespace railyard
