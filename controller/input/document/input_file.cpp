#include "controller/input/document/input_file.hpp"

#include <fmt/core.h>

#include "common/errors.hpp"
#include "common/text.hpp"

namespace railyard {
namespace {

/// Text that is copied from a README or a chat often brings its fence. Lines keep their numbers.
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

std::string to_string(const Place& place) {
  std::string text = place.file;
  if (place.line > 0) {
    text += fmt::format(":{}", place.line);
    if (place.column > 0) {
      text += fmt::format(":{}", place.column);
    }
  }
  return text;
}

void fail_at(const Place& place, std::string_view problem) {
  throw InputError(fmt::format("{}: {}", to_string(place), problem));
}

std::string clean_text(std::string_view bytes, const std::string& file) {
  constexpr std::string_view utf8_mark = "\xef\xbb\xbf";
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
    fail_at({file}, "the file is in UTF-16; save it as UTF-8");
  }
  if (bytes.find('\0') != std::string_view::npos) {
    fail_at({file}, "the file is binary or in UTF-16; save it as UTF-8 text");
  }
  while (bytes.starts_with(utf8_mark)) {
    bytes.remove_prefix(utf8_mark.size());
  }
  std::string text;
  for (auto end = bytes.find('\r'); end != std::string_view::npos; end = bytes.find('\r')) {
    text.append(bytes.substr(0, end)) += '\n';
    bytes.remove_prefix(end + (bytes.substr(end, 2) == "\r\n" ? 2 : 1));
  }
  text += bytes;
  drop_code_fence(text);
  return text;
}

std::string read_text(const std::filesystem::path& file, Bytes limit) {
  return clean_text(read_bytes(file, limit), file);
}

}  // namespace railyard
