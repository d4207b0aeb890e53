// Railyard's two main programs, the controller (`railyard`) and the traffic generator, both make
// Linux system calls. This header holds the wrappers that they share: file descriptors that close
// themselves, a check that turns a failed call into an exception, pipes, and readers for the small
// files under /proc and /sys.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "common/units.hpp"

namespace railyard {

std::string error_text(int error_number);
/// Throws MachineError with the message "cannot WHAT: CAUSE", where errno gives the cause.
[[noreturn]] void throw_errno(std::string_view what);

/// Returns a system call's result, or calls throw_errno() if it is negative. `what` is the action
/// that was tried, such as "make a pipe".
template <typename Result>
Result check(Result result, std::string_view what) {
  if (result < 0) {
    throw_errno(what);
  }
  return result;
}

/// Owns a file descriptor, and closes it on destruction.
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

Fd duplicate(const Fd& fd);

struct Pipe {
  Fd read;
  Fd write;
};

/// `flags`, such as O_NONBLOCK, apply to both ends.
Pipe make_pipe(int flags = 0);

/// Returns the file's content, or nothing if it cannot be opened. If reading fails part of the way
/// through, the part that was read is returned.
std::optional<std::string> try_read_file(const std::string& path);

/// Returns the size that follows `label` in the text of a file under /proc, or nothing if the label
/// is absent. For example, "MemAvailable:" finds the line "MemAvailable: 1024 kB".
std::optional<Bytes> size_labelled(std::string_view label, const std::string& text);

/// Raises the soft limit on a resource, such as RLIMIT_NOFILE, to its hard limit. The soft limit is
/// often far below what the user is allowed.
void raise_to_hard_limit(int resource);

}  // namespace railyard
