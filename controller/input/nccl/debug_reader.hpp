// With NCCL_DEBUG=INFO, NCCL logs its communicators and its calls to collectives. It prints these
// messages wherever the program's own output happens to stand, which can be in the middle of a row
// of a benchmark's table. A DebugReader takes the messages out of each line and records them, and
// gives back the program's own text.
#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>

#include "controller/model/logs/nccl_log.hpp"
#include "controller/model/logs/words.hpp"

namespace railyard {

class DebugReader {
 public:
  explicit DebugReader(LogWarnings& warnings) : warnings_(warnings) {}

  /// Records any NCCL messages in the line whose number is `number`. Returns the text before them,
  /// which is the whole line if it has none.
  std::string_view read(std::string_view line, std::uint64_t number);
  [[nodiscard]] bool saw_nccl() const { return saw_nccl_; }
  /// Hands over the communicators and calls that were read. Warnings are not included: they are in
  /// the LogWarnings that the constructor was given.
  NcclLog take() { return std::move(log_); }

 private:
  /// The "host:pid:tid [device]" that starts each message, and the text before it on the line.
  struct Origin {
    std::string_view before;
    std::string_view host;
    std::int64_t pid = 0;
    int device = 0;
  };
  /// What a communicator's address currently stands for in one process.
  struct Handle {
    std::uint32_t index = 0;  ///< An index into NcclLog::communicators.
    /// True once a call has used the handle, or it was destroyed. A later "Init" at the same
    /// address then begins a new communicator.
    bool used = false;
  };

  std::optional<Origin> read_origin(std::string_view head);
  [[nodiscard]] std::size_t find_host(std::string_view text);
  void read_message(const std::optional<Origin>& origin, std::string_view message);
  void read_call(const Origin& origin, std::string_view message);
  void read_membership(const Origin& origin, std::string_view message);
  Handle& handle_of(const Origin& origin, std::string_view address, bool is_new);

  LogWarnings& warnings_;
  NcclLog log_;
  std::set<std::string, std::less<>> hosts_;
  /// The handles, keyed by process id, address and host.
  std::map<std::tuple<std::int64_t, std::string, std::string>, Handle, std::less<>> handles_;
  Words words_;
  std::uint64_t line_ = 0;
  bool saw_nccl_ = false;
};

}  // namespace railyard
