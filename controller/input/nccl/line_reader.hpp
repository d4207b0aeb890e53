// A training job's log can be larger than the machine's memory, and may come from a pipe. A
// LineReader holds only a block of it at a time, and hands out its lines.
#pragma once

#include "controller/input/document/input_file.hpp"

namespace railyard {

/// A LineReader throws InputError for unreadable, compressed and UTF-16 files.
class LineReader {
 public:
  explicit LineReader(const std::filesystem::path& file);

  /// Returns the next line, or nothing at the end of the file. The view is valid until the next
  /// call. Tabs and no-break spaces in the line become plain spaces.
  std::optional<std::string_view> next();
  /// Returns the number of the line that `next` last returned, counting from 1.
  [[nodiscard]] std::uint64_t number() const { return number_; }
  /// Returns the text that is buffered but not yet returned, without consuming it.
  [[nodiscard]] std::string_view ahead() const { return std::string_view(buffer_).substr(start_); }
  /// Reads to the end of the file, and returns all the text that `next` has not returned. Tabs and
  /// no-break spaces are left as they are.
  std::string rest();

 private:
  /// Decodes one more block into the buffer. Returns false at the end of the file.
  bool read_more();

  std::string file_;
  InputStream stream_;
  std::optional<TextDecoder> decoder_;  ///< The constructor makes it from the file's first bytes.
  std::string buffer_;
  std::string respaced_;   ///< A copy of the current line, if its spaces had to be replaced.
  std::size_t start_ = 0;  ///< Where the next line begins in `buffer_`.
  std::uint64_t number_ = 0;
};

}  // namespace railyard
