// A lesson is one teaching lab as it is shipped. It is a folder with a manifest (lab.toml), a
// fabric file, a text for the student and an answer key for the teacher.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "common/units.hpp"

namespace railyard {

struct Lesson {
  int number = 0;
  std::string name;  ///< The folder "02-ring" is number 2, named "ring".
  std::filesystem::path folder;
  std::string title;
  int minutes = 0;
  Bytes memory = 512_MiB;
  std::vector<std::string> handouts;
  std::vector<std::string> answers;  ///< The keys that its check takes.
  bool hides_fault = false;

  [[nodiscard]] std::filesystem::path fabric_file() const { return folder / "fabric.toml"; }
  [[nodiscard]] std::filesystem::path text_file() const { return folder / "README.md"; }
  [[nodiscard]] std::filesystem::path key_file() const { return folder / "answers.md"; }
};

/// Every lesson under the folder, sorted by number.
std::vector<Lesson> read_lessons(const std::filesystem::path& folder);

/// The `word` may be "2", "02", "lab2", "ring" or "02-ring". Throws InputError if no lesson fits.
Lesson find_lesson(const std::vector<Lesson>& lessons, const std::string& word);

}  // namespace railyard
