// A teaching lab is an exercise for students, written in Markdown, with shell commands and the
// output to expect. Tests run those commands to keep the text true. These functions extract the
// commands from the text, and match their real output against it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace railyard {

/// One fenced `sh` block, with the lines of the `text` blocks that follow it as `expected`.
struct LabBlock {
  int line = 0;
  std::string script;
  /// The expected exit code, which the fence can give as `exit=N`.
  int status = 0;
  /// The fence is marked `manual`, so tests do not run the block.
  bool manual = false;
  std::vector<std::string> expected;
};

/// Returns the text's blocks. Throws if a fence is not closed or is of an unknown kind, or if
/// expected output follows no command that is run.
std::vector<LabBlock> lab_blocks(const std::string& markdown);

/// Returns whether the line matches the pattern. In a pattern, "..." matches any text, "~5" a
/// number within 10% of 5, and "[1..3]" a number in that range. A run of blanks counts as one.
bool line_matches(std::string_view pattern, std::string_view line);

/// Matches the `expected` patterns against the output's lines in order, and returns the patterns
/// that found no line. The output may have other lines in between.
std::vector<std::string> unmatched_lines(const std::vector<std::string>& expected,
                                         const std::string& output);

}  // namespace railyard
