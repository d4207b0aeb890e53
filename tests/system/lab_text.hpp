// A teaching lab is an exercise for students, whose text gives shell commands and the output to
// expect. To keep that text true, tests type its commands as a student would, and check the output.
#pragma once

#include "tests/system/support.hpp"

namespace railyard {

/// A shell in a scratch folder, with the built programs on its PATH. Its destructor stops the
/// emulated networks that were started.
class StudentShell {
 public:
  StudentShell() = default;
  StudentShell(const StudentShell&) = delete;
  StudentShell& operator=(const StudentShell&) = delete;
  ~StudentShell();

  /// Runs a script, which stops at the first command that fails. The result's `out` holds both
  /// standard output and standard error.
  Finished type(const std::string& script) const;

 private:
  TempDir folder_;
};

/// Runs the commands of a lab's text and then those of its answer key, and checks their output
/// against what each file says to expect. It leaves a transcript in test-results/labN.txt.
void follow_lab(int number, const StudentShell& shell = {});

}  // namespace railyard
