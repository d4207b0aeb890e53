// What the controller and the traffic generator both ask of Linux: file descriptors that close
// themselves, a check for the result of each system call, pipes, and the kernel's small files.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "common/units.hpp"

namespace railyard {

std::string error_text(int error_number);
/// Throws MachineError with `what` and errno's text.
[[noreturn]] void throw_errno(std::string_view what);

template <typename Result>
Result check(Result result, std::string_view what) {
  if (result < 0) {
    throw_errno(what);
  }
  return result;
}

class Fd {
 public:
  Fd() = default;
  explicit Fd(int fd) : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Fd& operator=(Fd&& other) noexcept;
  ~Fd() { close(); }

  [[nodiscard]] int get() const { return fd_; }
  [[nodiscard]] bool is_open() const { return fd_ >= 0; }
  explicit operator bool() const { return is_open(); }
  void close();

 private:
  int fd_ = -1;
};

struct Pipe {
  Fd read;
  Fd write;
};

/// `flags`, such as O_NONBLOCK, apply to both ends.
Pipe make_pipe(int flags = 0);

/// Nothing if the file cannot be opened. An error in reading ends the content.
std::optional<std::string> try_read_file(const std::string& path);

/// Finds a line such as "MemAvailable: 1024 kB" in the text of a file under /proc.
std::optional<Bytes> size_labelled(std::string_view label, const std::string& text);

/// Soft limits, such as RLIMIT_NOFILE, are often far below what the user is allowed.
void raise_to_hard_limit(int resource);

}  // namespace railyard
