// The `railyard` program talks to its child processes through pipes, sockets and files in memory.
// These functions make, read, write and wait for such descriptors, and deal with partial writes and
// interrupted calls. A wait throws Interrupted if the user presses Ctrl-C (see interrupt.hpp).
#pragma once

#include <poll.h>

#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "common/posix/descriptor.hpp"
#include "common/units.hpp"

namespace railyard {

std::pair<Fd, Fd> make_socket_pair();
/// Makes a file that exists only in memory, so nothing is left behind however this process ends.
Fd make_memory_file(std::string_view content = {});
std::string read_memory_file(const Fd& file);
/// Reads up to `size` bytes at `offset` into `block`. Returns false at the end of the file.
bool read_at(const Fd& file, std::uint64_t offset, std::size_t size, std::string& block);
Fd open_file(const std::string& path, int flags);
void set_nonblocking(int fd);

/// Writes all of the data, waiting if need be. Returns false if the reader has closed its end.
bool write_all(int fd, std::string_view data);
/// Reads once. Returns an empty string at the end of the stream, and std::nullopt if a non-blocking
/// descriptor has no data yet.
std::optional<std::string> read_some(int fd);
/// Writes as much as a non-blocking descriptor accepts, and removes that much from `data`. Returns
/// false if the write fails, as it does when the reader has closed its end.
bool write_some(int fd, std::string& data);

/// A time limit on the monotonic clock. Inside the sandbox (Railyard's virtual machine), that clock
/// by default advances with the instructions executed, not with real time.
class Deadline {
 public:
  explicit Deadline(Seconds from_now);
  [[nodiscard]] Seconds remaining() const;
  [[nodiscard]] bool passed() const { return remaining() <= Seconds{}; }

 private:
  std::chrono::time_point<std::chrono::steady_clock, Seconds> end_;
};

/// Waits for an event on any of the descriptors, as poll() does. Negative descriptors are skipped.
/// Returns false if the timeout passes first.
bool wait_for_events(std::span<pollfd> descriptors, std::optional<Seconds> timeout);
bool wait_readable(int fd, std::optional<Seconds> timeout);

}  // namespace railyard
