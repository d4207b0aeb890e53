// Streams a log, of any size and from any file or pipe, a line at a time.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "common/input/stream.hpp"

namespace railyard {

/// Lines end in LF, CRLF or CR. Throws InputError for unreadable, compressed and UTF-16 files.
class LineReader {
 public:
  explicit LineReader(const std::filesystem::path& file);

  /// The line is valid until the next call. Its tabs and no-break spaces become spaces.
  std::optional<std::string_view> next();
  /// Of the line last returned, from 1.
  [[nodiscard]] std::uint64_t number() const { return number_; }
  /// The start of what has not been returned yet.
  [[nodiscard]] std::string_view ahead() const { return std::string_view(buffer_).substr(start_); }
  /// All that has not been returned yet, unchanged.
  std::string rest();

 private:
  bool read_block();

  std::string file_;
  InputStream stream_;
  std::string buffer_;
  std::string respaced_;
  std::size_t start_ = 0;
  std::uint64_t number_ = 0;
};

}  // namespace railyard
