// A training job's log can be larger than the machine's memory, and may come from a pipe. A
// LineReader holds only a block of it at a time, and hands out its lines.
#pragma once

#include "controller/input/document/input_file.hpp"

namespace railyard {

/// Throws InputError for unreadable, compressed and UTF-16 files.
class LineReader {
 public:
  explicit LineReader(const std::filesystem::path& file);

  /// The line is valid until the next call. Its tabs and no-break spaces become spaces.
  std::optional<std::string_view> next();
  /// The number of the line last returned, from 1.
  [[nodiscard]] std::uint64_t number() const { return number_; }
  /// The start of what has not been returned yet.
  [[nodiscard]] std::string_view ahead() const { return std::string_view(buffer_).substr(start_); }
  /// All that has not been returned yet, with its tabs and no-break spaces.
  std::string rest();

 private:
  /// Decodes one more block into the buffer. Returns false at the end of the file.
  bool read_more();

  std::string file_;
  InputStream stream_;
  std::optional<TextDecoder> decoder_;  ///< Made from the first block.
  std::string buffer_;
  std::string respaced_;
  std::size_t start_ = 0;
  std::uint64_t number_ = 0;
};

}  // namespace railyard
