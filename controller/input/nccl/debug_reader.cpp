#include "controller/input/nccl/debug_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "common/text.hpp"

namespace railyard {
namespace {

constexpr std::size_t none = std::string_view::npos;
constexpr std::string_view info_mark = "NCCL INFO";
constexpr std::string_view warning_mark = "NCCL WARN";

struct Function {
  std::string_view logged;
  std::string_view collective;
  bool counts_one_block = false;  ///< The logged count is for one rank's block, not for the whole.
  bool reduces = false;
};

constexpr std::array<Function, 11> functions{{{"AllReduce:", "all_reduce", false, true},
                                              {"AllGather:", "all_gather", true},
                                              {"ReduceScatter:", "reduce_scatter", true, true},
                                              {"Broadcast:", "broadcast"},
                                              {"Reduce:", "reduce", false, true},
                                              {"Send:", "send"},
                                              {"Recv:", "recv"},
                                              {"AlltoAll:", "all_to_all", true},
                                              {"AllToAll:", "all_to_all", true},
                                              {"Gather:", "gather", true},
                                              {"Scatter:", "scatter", true}}};

/// Names a value of ncclRedOp_t. Values beyond the built-in ones come from
/// ncclRedOpCreatePreMulSum.
std::string_view op_name(std::uint32_t code) {
  constexpr std::array<std::string_view, 5> names{"sum", "prod", "max", "min", "avg"};
  return code < names.size() ? names[code] : "mulsum";
}

std::size_t find_mark(std::string_view line, std::size_t from) {
  for (std::size_t at = line.find("NCCL ", from); at != none; at = line.find("NCCL ", at + 1)) {
    if (line.substr(at).starts_with(info_mark) || line.substr(at).starts_with(warning_mark)) {
      return at;
    }
  }
  return none;
}

bool fits_host_name(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '-' || letter == '.' ||
         letter == '_';
}

/// Cuts "<separator>123" off the end of `text`.
std::optional<std::int64_t> take_last_number(std::string_view& text, char separator) {
  const std::size_t at = text.rfind(separator);
  if (at == none) {
    return std::nullopt;
  }
  const auto number = to_number<std::int64_t>(text.substr(at + 1));
  text = text.substr(0, at);
  return number;
}

/// NCCL 2.26 and later can start a message with "[2025-03-01 12:00:00] ".
std::string_view without_timestamp(std::string_view text) {
  const std::size_t open = text.rfind('[');
  return text.ends_with("] ") && open != none && open > 0 ? text.substr(0, open) : text;
}

std::optional<int> ranks_in_call(const Words& words) {
  constexpr std::string_view key = "[nranks=";
  for (const std::string_view word : words) {
    if (word.starts_with(key) && word.ends_with(']')) {
      return to_number<int>(word.substr(key.size(), word.size() - key.size() - 1));
    }
  }
  return std::nullopt;
}

}  // namespace

std::string_view DebugReader::read(std::string_view line, std::uint64_t number) {
  line_ = number;
  std::size_t mark = find_mark(line, 0);
  if (mark == none) {
    // Remember the hosts in nccl-tests' list of devices. That helps find_host() when a message
    // follows a row's figure with no space between them.
    if (line.find(" Pid ") != none) {
      split_words(line, words_);
      if (const std::string_view host = word_after(words_, "on"); !host.empty()) {
        hosts_.emplace(host.substr(0, host.find('.')));
      }
    }
    return line;
  }
  saw_nccl_ = true;
  std::optional<Origin> origin = read_origin(line.substr(0, mark));
  const std::string_view others = origin ? origin->before : line.substr(0, mark);
  // Processes that share a file can run their messages together.
  for (std::size_t next = 0; (next = find_mark(line, mark + 1)) != none; mark = next) {
    const std::string_view between = line.substr(mark, next - mark);
    const std::optional<Origin> following = read_origin(between);
    read_message(origin, following ? following->before : between);
    origin = following;
  }
  read_message(origin, line.substr(mark));
  return others;
}

std::optional<DebugReader::Origin> DebugReader::read_origin(std::string_view head) {
  // A warning has its place in NCCL's source after the device.
  const std::size_t close = head.rfind(']');
  if (close == none) {
    return std::nullopt;
  }
  head = head.substr(0, close);
  const auto device = take_last_number(head, '[');
  head = head.substr(0, head.find_last_not_of(' ') + 1);
  const auto thread = take_last_number(head, ':');
  const auto pid = take_last_number(head, ':');
  if (!device || !thread || !pid) {
    return std::nullopt;
  }
  const std::size_t host = find_host(head);
  return Origin{without_timestamp(head.substr(0, host)), head.substr(host), *pid,
                static_cast<int>(*device)};
}

/// Where the host's name starts in a text that ends with it, as "float  sum  -1node7" does.
std::size_t DebugReader::find_host(std::string_view text) {
  const auto start = static_cast<std::size_t>(
      std::find_if_not(text.rbegin(), text.rend(), fits_host_name).base() - text.begin());
  if (hosts_.contains(text.substr(start))) {
    return start;
  }
  split_words(text.substr(0, start), words_);
  const bool in_row = std::ranges::count_if(words_, [](auto word) {
                        return to_number<double>(word).has_value();
                      }) >= 2;
  if (!in_row && text.find("NCCL ") == none) {
    hosts_.emplace(text.substr(start));
    return start;
  }
  for (std::size_t at = start + 1; at < text.size(); ++at) {
    if (hosts_.contains(text.substr(at))) {
      return at;
    }
  }
  if (text.substr(0, start + 1).ends_with("N/A")) {
    return start + 1;
  }
  const std::size_t letter = text.find_first_not_of("-.0123456789", start);
  return letter == none ? start : letter;
}

void DebugReader::read_message(const std::optional<Origin>& origin, std::string_view message) {
  const bool is_warning = message.starts_with(warning_mark);
  message = trim(message.substr(std::min(message.size(), info_mark.size())));
  if (is_warning) {
    warnings_.add(line_, fmt::format("NCCL warns{}{}: {}", origin ? " on " : "",
                                     origin ? origin->host : "", quoted_message(message)));
  } else if (message.find("opCount") != none && message.find("sendbuff") != none) {
    if (origin) {
      read_call(*origin, message);
    } else {
      warnings_.add(line_, "a call without \"host:pid:tid [device]\" before it is left out");
    }
  } else if (message.find(": opCount") != none && message.find("sendbuff") == none &&
             std::ranges::any_of(functions, [&](const Function& function) {
               return message.starts_with(function.logged);
             })) {
    warnings_.add(line_, "a call that is cut short is left out: " + in_quotes(message));
  } else if (origin && message.find("comm 0x") != none) {
    read_membership(*origin, message);
  }
}

void DebugReader::read_call(const Origin& origin, std::string_view message) {
  split_words(message, words_);
  const auto leave_out = [&](std::string_view cause) {
    warnings_.add(line_, fmt::format("a call {} is left out: {}", cause, in_quotes(message)));
  };
  const auto op_count = to_number<std::uint64_t>(word_after(words_, "opCount"), 16);
  const auto count = to_number<std::uint64_t>(word_after(words_, "count"));
  const auto type_code = to_number<std::size_t>(word_after(words_, "datatype"));
  const auto op = to_number<std::uint32_t>(word_after(words_, "op"));
  const auto root = to_number<int>(word_after(words_, "root"));
  const std::string_view address = word_after(words_, "comm");
  const int ranks = ranks_in_call(words_).value_or(0);
  if (!op_count || !count || !type_code || !op || !root || address.empty() || ranks < 1) {
    return leave_out("that is damaged or cut short");
  }
  const auto* const function = std::ranges::find(functions, words_.front(), &Function::logged);
  if (function == functions.end()) {
    return leave_out("of an unknown function");
  }
  const std::optional<NcclType> type = nccl_type(*type_code);
  if (!type) {
    return leave_out(fmt::format("with the unknown datatype {}", *type_code));
  }
  const std::uint64_t unit = type->bytes * (function->counts_one_block ? ranks : 1);
  if (*count > UINT64_MAX / unit) {
    return leave_out("with an impossible count");
  }
  Handle* handle = &handle_of(origin, address, false);
  if (const int known = log_.communicators[handle->index].ranks; known != 0 && known != ranks) {
    handle = &handle_of(origin, address, true);
  }
  handle->used = true;
  log_.communicators[handle->index].ranks = ranks;
  log_.calls.push_back({.line = line_,
                        .communicator = handle->index,
                        .root = *root,
                        .op_count = *op_count,
                        .count = *count,
                        .size = {*count * unit},
                        .collective = function->collective,
                        .datatype = type->name,
                        .op = function->reduces ? op_name(*op) : "none"});
}

/// "comm 0x55b6 rank 0 nranks 2 cudaDev 0 ... commId 0x54fe - Init START", and its relatives.
void DebugReader::read_membership(const Origin& origin, std::string_view message) {
  split_words(message, words_);
  const std::string_view address = word_after(words_, "comm");
  const auto rank = to_number<int>(word_after(words_, "rank"));
  const auto ranks =
      to_number<int>(word_after(words_, message.find("nRanks") != none ? "nRanks" : "nranks"));
  if (!rank || !ranks || *rank < 0 || *rank >= *ranks) {
    return;
  }
  const std::string_view event = word_after(words_, "-");
  std::string id(word_after(words_, "commId"));
  const std::string_view parent = word_after(words_, "parent");
  if (const auto found = handles_.find(std::tuple(origin.pid, parent, origin.host));
      id.empty() && found != handles_.end()) {
    // A communicator that was split from another has no id of its own. Its ranks agree on the
    // parent, the number of the split and the colour, so those make one.
    if (const std::string& base = log_.communicators[found->second.index].id; !base.empty()) {
      id = fmt::format("{}/{}/{}", base, word_after(words_, "splitCount"),
                       word_after(words_, "color"));
    }
  }
  Handle* handle = &handle_of(origin, address, false);
  if (event == "Init" && handle->used) {
    handle = &handle_of(origin, address, true);
  }
  NcclCommunicator& communicator = log_.communicators[handle->index];
  communicator.rank = rank;
  communicator.ranks = *ranks;
  // The device before a message is its thread's current one, which need not be the rank's.
  communicator.device = to_number<int>(word_after(words_, "cudaDev")).value_or(communicator.device);
  if (!id.empty()) {
    communicator.id = std::move(id);
  }
  if (event == "Destroy" || event == "Abort") {
    handle->used = true;
  }
}

DebugReader::Handle& DebugReader::handle_of(const Origin& origin, std::string_view address,
                                            bool is_new) {
  if (const auto found = handles_.find(std::tuple(origin.pid, address, origin.host));
      found != handles_.end() && !is_new) {
    return found->second;
  }
  const NcclCommunicator& made =
      log_.communicators.emplace_back(NcclCommunicator{.host = std::string(origin.host),
                                                       .pid = origin.pid,
                                                       .device = origin.device,
                                                       .address = std::string(address)});
  return handles_[{made.pid, made.address, made.host}] = {
             static_cast<std::uint32_t>(log_.communicators.size() - 1)};
}

}  // namespace railyard
