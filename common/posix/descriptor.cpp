#include "common/posix/descriptor.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "common/errors.hpp"

namespace railyard {

std::string error_text(int error_number) { return std::generic_category().message(error_number); }

void throw_errno(std::string_view what) {
  const int cause = errno;
  throw MachineError("cannot {}: {}{}", what, error_text(cause),
                     cause == EMFILE ? "; raise the limit with `ulimit -n`" : "");
}

Fd& Fd::operator=(Fd&& other) noexcept {
  close();
  fd_ = std::exchange(other.fd_, -1);
  return *this;
}

void Fd::close() {
  if (fd_ >= 0) {
    ::close(std::exchange(fd_, -1));
  }
}

Fd duplicate(const Fd& fd) {
  return Fd(check(fcntl(fd.get(), F_DUPFD_CLOEXEC, 0), "duplicate a descriptor"));
}

Pipe make_pipe(int flags) {
  std::array<int, 2> ends{};
  check(pipe2(ends.data(), flags | O_CLOEXEC), "make a pipe");
  return {Fd(ends[0]), Fd(ends[1])};
}

std::optional<std::string> try_read_file(const std::string& path) {
  const Fd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) {
    return std::nullopt;
  }
  std::string content;
  std::array<char, 32768> block;
  ssize_t count = 0;
  while ((count = TEMP_FAILURE_RETRY(read(file.get(), block.data(), block.size()))) > 0) {
    content.append(block.data(), count);
  }
  return content;
}

std::optional<Bytes> size_labelled(std::string_view label, const std::string& text) {
  const std::size_t at = text.find(label);
  if (at == std::string::npos) {
    return std::nullopt;
  }
  return Bytes{std::stoull(text.substr(at + label.size())) * (1_KiB).count};
}

void raise_to_hard_limit(int resource) {
  if (rlimit limit{}; getrlimit(resource, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    setrlimit(resource, &limit);
  }
}

}  // namespace railyard
