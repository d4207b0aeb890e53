// Pipes, sockets and files in memory: making, reading, writing and waiting for them.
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
/// A file in memory, which leaves nothing behind however this process ends.
Fd make_memory_file(std::string_view content = {});
std::string read_memory_file(const Fd& file);
/// Replaces `block` by at most `size` bytes of the file. False if there are none.
bool read_at(const Fd& file, std::uint64_t offset, std::size_t size, std::string& block);
Fd open_file(const std::string& path, int flags);
void set_nonblocking(int fd);

/// False if the reader has gone.
bool write_all(int fd, std::string_view data);
/// Empty at the end of the stream; absent if a non-blocking descriptor has nothing yet.
std::optional<std::string> read_some(int fd);
/// Writes what a non-blocking descriptor takes and removes it from `data`. False if the reader has
/// gone.
bool write_some(int fd, std::string& data);

/// A moment on the monotonic clock, which in the sandbox is virtual.
class Deadline {
 public:
  explicit Deadline(Seconds from_now);
  [[nodiscard]] Seconds remaining() const;
  [[nodiscard]] bool passed() const { return remaining() <= Seconds{}; }

 private:
  std::chrono::time_point<std::chrono::steady_clock, Seconds> end_;
};

/// Waits for an event on any descriptor; negative ones are skipped. False at the timeout.
bool wait_for_events(std::span<pollfd> descriptors, std::optional<Seconds> timeout);
bool wait_readable(int fd, std::optional<Seconds> timeout);

}  // namespace railyard
