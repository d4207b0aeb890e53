#include "controller/input/document/input_file.hpp"

namespace railyard {
namespace {

constexpr std::string_view byte_order_mark = "\ufeff";
constexpr std::string_view no_break_space = "\u00a0";

/// Removes the Markdown code fence that text copied from a README or a chat often has around it.
/// Lines keep their numbers.
void drop_code_fence(std::string& text) {
  constexpr std::string_view fence = "```";
  const std::string_view body = trim(text);
  if (body.starts_with(fence) && body.ends_with("\n```")) {
    const auto start = static_cast<std::size_t>(body.data() - text.data());
    text.resize(start + body.size() - fence.size());
    text.erase(start, text.find('\n', start) - start);
  }
}

}  // namespace

TextDecoder::TextDecoder(std::string_view start, const std::string& file) {
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff")) {
    fail_at({file}, "the file is in UTF-16; save it as UTF-8");
  }
  if (start.find('\0') != std::string_view::npos) {
    fail_at({file}, "the file is binary or in UTF-16; save it as UTF-8 text");
  }
}

void TextDecoder::decode(std::string_view bytes, std::string& text) {
  while (at_start_ && bytes.starts_with(byte_order_mark)) {
    bytes.remove_prefix(byte_order_mark.size());
  }
  at_start_ = false;
  while (!bytes.empty()) {
    bytes.remove_prefix(after_cr_ && bytes.starts_with('\n') ? 1 : 0);
    const std::string_view piece = bytes.substr(0, bytes.find('\r'));
    after_cr_ = piece.size() < bytes.size();
    text.append(piece).append(after_cr_ ? "\n" : "");
    bytes.remove_prefix(piece.size() + (after_cr_ ? 1 : 0));
  }
}

std::string clean_text(std::string_view bytes, const std::string& file) {
  std::string text;
  TextDecoder(bytes, file).decode(bytes, text);
  drop_code_fence(text);
  return text;
}

std::string read_text(const std::filesystem::path& file, Bytes limit) {
  return clean_text(read_bytes(file, limit), file);
}

std::string without_no_break_spaces(std::string_view text) {
  return replace_each(text, no_break_space, " ");
}

std::string without_unusual_spaces(std::string_view text) {
  std::string plain = without_no_break_spaces(text);
  for (const char* space : {"\u200b", "\u202f", "\ufeff"}) {
    plain = replace_each(plain, space, " ");
  }
  return plain;
}

std::optional<std::size_t> find_no_break_space(std::string_view text, std::string_view quotes) {
  const std::size_t at = text.find(no_break_space);
  return at != std::string_view::npos && at < text.find_first_of(quotes) ? std::optional(at)
                                                                         : std::nullopt;
}

void refuse_no_break_space(const Place& place) {
  fail_at(place, "this is a no-break space, as web pages leave in copied text; use a plain space");
}

}  // namespace railyard
