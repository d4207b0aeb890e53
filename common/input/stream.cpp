#include "common/input/stream.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "common/errors.hpp"

namespace railyard {
namespace {

[[noreturn]] void refuse_input(const std::filesystem::path& file, std::string_view problem) {
  throw InputError("{}: {}", file.string(), problem);
}

/// Returns false if no process has opened the pipe for writing after a short wait. A writer that
/// has opened it may take as long as it likes to write.
bool gets_a_writer(std::FILE* pipe) {
  constexpr int patience_ms = 2000;
  if (pollfd event{fileno(pipe), POLLIN}; poll(&event, 1, patience_ms) > 0) {
    return true;
  }
  const int first = std::fgetc(pipe);
  const bool at_end = std::feof(pipe) != 0;
  std::clearerr(pipe);
  std::ungetc(first, pipe);
  return !at_end;
}

}  // namespace

InputStream open_input(const std::filesystem::path& file) {
  // Without O_NONBLOCK, opening a named pipe waits for its writer for ever.
  const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  InputStream stream(descriptor < 0 ? nullptr : fdopen(descriptor, "rb"));
  struct stat status{};
  if (!stream || fstat(descriptor, &status) != 0) {
    fail_to_read(file);
  }
  if (S_ISDIR(status.st_mode)) {
    refuse_input(file, "this is a folder; name a file in it");
  }
  if (S_ISFIFO(status.st_mode) && !gets_a_writer(stream.get())) {
    refuse_input(file, "nothing writes to this pipe; start its writer first, or name a file");
  }
  if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode) && isatty(descriptor) == 0) {
    refuse_input(file, "this is a device; name a file, or pipe the text in");
  }
  fcntl(descriptor, F_SETFL, 0);
  return stream;
}

void fail_to_read(const std::filesystem::path& file) {
  const std::string cause = std::strerror(errno);
  refuse_input(file, fmt::format("cannot read the file: {}; check the path", cause));
}

std::string read_bytes(const std::filesystem::path& file, Bytes limit) {
  const InputStream stream = open_input(file);
  const auto check_size = [&](std::uint64_t size) {
    if (size > limit.count) {
      refuse_input(
          file, fmt::format("the file is larger than {}; check that it is the right one", limit));
    }
  };
  if (struct stat status{}; fstat(fileno(stream.get()), &status) == 0) {
    check_size(status.st_size);
  }
  std::string bytes;
  std::array<char, 16384> block{};
  while (std::feof(stream.get()) == 0) {
    bytes.append(block.data(), std::fread(block.data(), 1, block.size(), stream.get()));
    if (std::ferror(stream.get()) != 0) {
      fail_to_read(file);
    }
    check_size(bytes.size());
  }
  return bytes;
}

}  // namespace railyard
