// A teaching lab as it is shipped: a folder with a manifest, a fabric, a text and an answer key.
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

  [[nodiscard]] std::filesystem::path fabric() const { return folder / "fabric.toml"; }
  [[nodiscard]] std::filesystem::path text() const { return folder / "README.md"; }
  [[nodiscard]] std::filesystem::path key() const { return folder / "answers.md"; }
};

/// Every lesson under the folder, by number.
std::vector<Lesson> read_lessons(const std::filesystem::path& folder);

/// By "2", "02", "lab2", "ring" or "02-ring". Throws InputError.
Lesson find_lesson(const std::vector<Lesson>& lessons, const std::string& word);

}  // namespace railyard
