// Takes NCCL's own messages out of a log's lines. NCCL prints them wherever the program's output
// happens to stand, which can be in the middle of a row of nccl-tests.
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

  /// Returns the part of the line that is not NCCL's.
  std::string_view read(std::string_view line, std::uint64_t number);
  [[nodiscard]] bool saw_nccl() const { return saw_nccl_; }
  /// The communicators and calls so far. The warnings stay in the constructor's `warnings`.
  NcclLog take() { return std::move(log_); }

 private:
  /// "host:pid:tid [device]", and the text before it.
  struct Origin {
    std::string_view before;
    std::string_view host;
    std::int64_t pid = 0;
    int device = 0;
  };
  struct Handle {
    std::uint32_t index = 0;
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
  std::map<std::tuple<std::int64_t, std::string, std::string>, Handle, std::less<>> handles_;
  Words words_;
  std::uint64_t line_ = 0;
  bool saw_nccl_ = false;
};

}  // namespace railyard
