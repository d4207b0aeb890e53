#include "controller/input/nccl/line_reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "controller/input/document/input_file.hpp"

namespace railyard {
namespace {

constexpr std::string_view utf8_mark = "\xef\xbb\xbf";
constexpr std::string_view no_break_space = "\xc2\xa0";
constexpr Bytes block = 64_KiB;
constexpr Bytes most_in_memory = 256_MiB;

}  // namespace

LineReader::LineReader(const std::filesystem::path& file) : file_(file), stream_(open_input(file)) {
  read_block();
  for (const char* magic : {"\x1f\x8b", "\x28\xb5\x2f\xfd", "\xfd\x37zXZ", "PK\x03\x04"}) {
    if (buffer_.starts_with(magic)) {
      fail_at({file_}, "the file is compressed; unpack it, or pipe it in as /dev/stdin");
    }
  }
  // Only the start must be clean text: writers that share a file over NFS leave holes of zeros.
  clean_text(ahead().substr(0, 64), file_);
  while (ahead().starts_with(utf8_mark)) {
    start_ += utf8_mark.size();
  }
}

std::optional<std::string_view> LineReader::next() {
  std::size_t length = 0;
  do {
    const std::string_view text = ahead();
    const std::string_view to_feed = text.substr(0, text.find('\n', length));
    length = std::min(to_feed.size(), to_feed.find('\r', length));
    // One byte more tells CRLF from CR.
    if (length + 1 < text.size()) {
      break;
    }
  } while (read_block());
  const std::string_view text = ahead();
  if (text.empty()) {
    return std::nullopt;
  }
  start_ += std::min(text.size(), length + (text.substr(length, 2) == "\r\n" ? 2 : 1));
  ++number_;
  std::string_view line = text.substr(0, length);
  line.remove_prefix(std::min(line.size(), line.find_first_not_of('\0')));
  if (line.find('\t') == std::string_view::npos &&
      line.find(no_break_space) == std::string_view::npos) {
    return line;
  }
  respaced_.clear();
  while (!line.empty()) {
    const bool is_wide = line.starts_with(no_break_space);
    respaced_ += is_wide || line.front() == '\t' ? ' ' : line.front();
    line.remove_prefix(is_wide ? no_break_space.size() : 1);
  }
  return respaced_;
}

std::string LineReader::rest() {
  while (read_block()) {
  }
  return std::string(ahead());
}

bool LineReader::read_block() {
  buffer_.erase(0, start_);
  start_ = 0;
  const std::size_t held = buffer_.size();
  if (held > most_in_memory.count) {
    fail_at({file_}, fmt::format("a line or JSON document is larger than {}; check that it is the "
                                 "right file",
                                 to_string(most_in_memory)));
  }
  buffer_.resize(held + block.count);
  buffer_.resize(held + std::fread(&buffer_[held], 1, block.count, stream_.get()));
  if (std::ferror(stream_.get()) != 0) {
    fail_to_read(file_);
  }
  return buffer_.size() > held;
}

}  // namespace railyard
