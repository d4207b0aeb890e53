#include "controller/input/nccl/line_reader.hpp"

#include <algorithm>

namespace railyard {
namespace {

constexpr Bytes block_size = 64_KiB;
constexpr Bytes most_in_memory = 256_MiB;

std::string read_block(std::FILE* stream, const std::string& file) {
  std::string bytes(block_size.count, '\0');
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), stream));
  if (std::ferror(stream) != 0) {
    fail_to_read(file);
  }
  return bytes;
}

}  // namespace

LineReader::LineReader(const std::filesystem::path& file) : file_(file), stream_(open_input(file)) {
  const std::string bytes = read_block(stream_.get(), file_);
  for (const char* magic : {"\x1f\x8b", "\x28\xb5\x2f\xfd", "\xfd\x37zXZ", "PK\x03\x04"}) {
    if (bytes.starts_with(magic)) {
      fail_at({file_}, "the file is compressed; unpack it, or pipe it in as /dev/stdin");
    }
  }
  // Only the start must be clean text: writers that share a file over NFS leave holes of zeros.
  decoder_.emplace(bytes.substr(0, 64), file_).decode(bytes, buffer_);
}

std::optional<std::string_view> LineReader::next() {
  for (std::size_t searched = 0; ahead().find('\n', searched) == std::string_view::npos;) {
    searched = ahead().size();
    if (!read_more()) {
      break;
    }
  }
  std::string_view text = ahead();
  if (text.empty()) {
    return std::nullopt;
  }
  std::string_view line = take_line(text);
  start_ = buffer_.size() - text.size();
  ++number_;
  line.remove_prefix(std::min(line.size(), line.find_first_not_of('\0')));
  if (line.find('\t') == std::string_view::npos && !find_no_break_space(line)) {
    return line;
  }
  respaced_ = replace_each(without_no_break_spaces(line), "\t", " ");
  return respaced_;
}

std::string LineReader::rest() {
  while (read_more()) {
  }
  return std::string(ahead());
}

bool LineReader::read_more() {
  buffer_.erase(0, start_);
  start_ = 0;
  if (buffer_.size() > most_in_memory.count) {
    fail_at({file_},
            "a line or JSON document is larger than {}; check that it is the "
            "right file",
            most_in_memory);
  }
  const std::string bytes = read_block(stream_.get(), file_);
  decoder_->decode(bytes, buffer_);
  return !bytes.empty();
}

}  // namespace railyard
