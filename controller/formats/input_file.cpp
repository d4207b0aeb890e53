#include "controller/formats/input_file.hpp"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "common/errors.hpp"

namespace railyard {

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

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 120;
  std::string shown;
  for (const char letter : text.substr(0, longest)) {
    const auto code = static_cast<unsigned char>(letter);
    shown += code < ' ' || code == 0x7f ? fmt::format("\\x{:02x}", code) : std::string{letter};
  }
  return fmt::format("\"{}{}\"", shown, text.size() > longest ? "..." : "");
}

std::string read_bytes(const std::filesystem::path& file, Bytes limit) {
  const auto close = [](std::FILE* open) { std::fclose(open); };
  const std::unique_ptr<std::FILE, decltype(close)> stream(std::fopen(file.c_str(), "rbe"), close);
  std::string bytes;
  std::array<char, 16384> block{};
  while (stream && std::feof(stream.get()) == 0 && std::ferror(stream.get()) == 0) {
    bytes.append(block.data(), std::fread(block.data(), 1, block.size(), stream.get()));
    if (bytes.size() > limit.count) {
      fail_at({file}, fmt::format("the file is larger than {}; check that it is the right one",
                                  to_string(limit)));
    }
  }
  if (!stream || std::ferror(stream.get()) != 0) {
    const std::string cause = std::strerror(errno);
    fail_at({file}, fmt::format("cannot read the file: {}; check the path", cause));
  }
  return bytes;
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
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (bytes.substr(i, 2) != "\r\n") {
      text += bytes[i] == '\r' ? '\n' : bytes[i];
    }
  }
  return text;
}

std::string read_text(const std::filesystem::path& file, Bytes limit) {
  return clean_text(read_bytes(file, limit), file);
}

}  // namespace railyard
