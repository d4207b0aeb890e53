// Files reach Railyard as editors, terminals and web pages left them: with a byte-order mark, with
// Windows line endings, or with no-break spaces. Every reader turns a file's bytes into text with
// these functions, so that no parser has to deal with such things. Text must be UTF-8; no other
// encoding is guessed or converted.
#pragma once

#include <optional>

#include "common/input/stream.hpp"
#include "controller/input/document/place.hpp"

namespace railyard {

/// Turns a file's bytes into text, one block at a time. It drops a byte-order mark, and makes every
/// line end in LF, whether it ended in CRLF, CR or LF.
class TextDecoder {
 public:
  /// Throws InputError if `start`, the first bytes of the file, is UTF-16 or binary data.
  TextDecoder(std::string_view start, const std::string& file);

  /// Appends the text of the file's next bytes to `text`. The first call takes the file's first
  /// bytes.
  void decode(std::string_view bytes, std::string& text);

 private:
  bool at_start_ = true;
  bool after_cr_ = false;  ///< The last block ended in CR, so an LF that follows ends no line.
};

/// Decodes a whole file, and drops a Markdown code fence around it. Lines keep their numbers.
std::string clean_text(std::string_view bytes, const std::string& file);
/// Reads a file and passes it through `clean_text`. Throws InputError if it is larger than `limit`.
std::string read_text(const std::filesystem::path& file, Bytes limit);

// Decoding leaves no-break spaces alone, because one may stand in a quoted string on purpose. The
// reader of a format without quoted strings replaces them with plain spaces. The reader of a format
// with quoted strings cannot safely do that, so it reports an error.

std::string without_no_break_spaces(std::string_view text);
/// Replaces no-break spaces with plain ones, and also the narrow and zero-width spaces that
/// spreadsheets leave in pasted cells.
std::string without_unusual_spaces(std::string_view text);

/// Returns the position of the first no-break space. Returns nothing if there is none, or if one of
/// the characters in `quotes` comes before it, since the space may then be inside a string.
std::optional<std::size_t> find_no_break_space(std::string_view text, std::string_view quotes = "");
[[noreturn]] void refuse_no_break_space(const Place& place);

}  // namespace railyard
