#include "controller/system/fd.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <vector>

#include "controller/system/interrupt.hpp"

namespace railyard {

std::pair<Fd, Fd> make_socket_pair() {
  std::array<int, 2> ends{};
  check(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "make a socket pair");
  return {Fd(ends[0]), Fd(ends[1])};
}

Fd make_memory_file(std::string_view content) {
  Fd file(check(memfd_create("railyard", MFD_CLOEXEC), "make a file in memory"));
  write_all(file.get(), content);
  check(lseek(file.get(), 0, SEEK_SET), "rewind a file in memory");
  return file;
}

std::string read_memory_file(const Fd& file) {
  std::string content;
  for (std::string block; read_at(file, content.size(), (16_KiB).count, block);) {
    content += block;
  }
  return content;
}

bool read_at(const Fd& file, std::uint64_t offset, std::size_t size, std::string& block) {
  block.resize(size);
  block.resize(static_cast<std::size_t>(
      check(pread(file.get(), block.data(), size, static_cast<off_t>(offset)), "read a file")));
  return !block.empty();
}

Fd open_file(const std::string& path, int flags) {
  constexpr mode_t mode = 0666;
  return Fd(check(open(path.c_str(), flags | O_CLOEXEC, mode), "open " + path));
}

void set_nonblocking(int fd) {
  check(fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK), "make a descriptor non-blocking");
}

bool write_all(int fd, std::string_view data) {
  while (!data.empty()) {
    const auto count = write(fd, data.data(), data.size());
    if (count >= 0) {
      data.remove_prefix(static_cast<std::size_t>(count));
    } else if (errno == EAGAIN) {
      std::array descriptors{pollfd{.fd = fd, .events = POLLOUT}};
      wait_for_events(descriptors, std::nullopt);
    } else if (errno == EPIPE || errno == ECONNRESET) {
      return false;
    } else if (errno != EINTR) {
      throw_errno("write");
    }
  }
  return true;
}

std::optional<std::string> read_some(int fd) {
  std::array<char, 32768> block;
  const auto count = read(fd, block.data(), block.size());
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) {
    return std::nullopt;
  }
  // A reset socket and a terminal whose other side has closed both end in an error.
  return std::string(block.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
}

bool write_some(int fd, std::string& data) {
  const auto count = write(fd, data.data(), data.size());
  if (count < 0) {
    return errno == EAGAIN || errno == EINTR;
  }
  data.erase(0, static_cast<std::size_t>(count));
  return true;
}

Deadline::Deadline(Seconds from_now) : end_(std::chrono::steady_clock::now() + from_now) {}

Seconds Deadline::remaining() const {
  return std::max<Seconds>(Seconds{}, end_ - std::chrono::steady_clock::now());
}

bool wait_for_events(std::span<pollfd> descriptors, std::optional<Seconds> timeout) {
  std::vector<pollfd> watched(descriptors.begin(), descriptors.end());
  watched.push_back({interrupt_event(), POLLIN});
  const Deadline deadline(timeout.value_or(Seconds{}));
  int ready = 0;
  do {
    const double left = deadline.remaining().count();
    const auto whole = static_cast<time_t>(left);
    const timespec span{whole, static_cast<long>((left - static_cast<double>(whole)) * 1e9)};
    ready = ppoll(watched.data(), watched.size(), timeout ? &span : nullptr, nullptr);
  } while (ready < 0 && errno == EINTR);
  if (watched.back().revents != 0) {
    throw_interrupted();
  }
  std::copy_n(watched.begin(), descriptors.size(), descriptors.begin());
  return check(ready, "wait for events") > 0;
}

bool wait_readable(int fd, std::optional<Seconds> timeout) {
  std::array descriptors{pollfd{.fd = fd, .events = POLLIN}};
  return wait_for_events(descriptors, timeout);
}

}  // namespace railyard
