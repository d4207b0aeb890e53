// `railyard-trafficgen transfer` moves one buffer between two processes by shared memory, TCP or an
// RDMA operation, to show what each method costs. This header describes the request and the result.
// The initiator is the process that starts a transfer. The target is the other process, whichever
// way the data goes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/units.hpp"

namespace railyard::traffic {

enum class Method { store, load, tcp, send, write, write_imm, read };

/// A mistake that is made on purpose, to see how RDMA answers it: the target posts no receive or
/// posts it late, or the initiator uses a wrong remote key.
enum class Provocation { none, no_receive, late_receive, bad_rkey };

std::string to_string(Method method);
std::string to_string(Provocation provocation);
Method parse_method(std::string_view name);
Provocation parse_provocation(std::string_view name);

/// Returns whether the initiator's CPU reaches the target's memory directly, with no message.
constexpr bool is_memory_access(Method method) {
  return method == Method::store || method == Method::load;
}
constexpr bool is_rdma(Method method) { return !is_memory_access(method) && method != Method::tcp; }
/// Returns whether the data goes from the target to the initiator.
constexpr bool pulls(Method method) { return method == Method::load || method == Method::read; }
/// Returns whether the RDMA operation uses up a receive that the target has posted.
constexpr bool consumes_receive(Method method) {
  return method == Method::send || method == Method::write_imm;
}
/// Returns whether the RDMA operation needs the remote key of the target's memory.
constexpr bool carries_rkey(Method method) { return is_rdma(method) && method != Method::send; }

struct TransferPlan {
  std::vector<Method> methods;
  Bytes size = 16_KiB;
  Provocation provocation = Provocation::none;
  Seconds receive_delay{0.3};  ///< With `late_receive`, the target posts its receive this late.
};

/// Returns the RDMA methods if there is a provocation, and all the methods if there is none.
std::vector<Method> methods_under(Provocation provocation);
/// Throws InputError if the size or the delay is out of range, or the provocation does not apply.
void validate(const TransferPlan& plan);

/// The work that a transfer caused in the target's process.
struct TargetEffort {
  std::uint64_t receives = 0;     ///< RDMA receives posted, or calls of recv() that gave data.
  std::uint64_t completions = 0;  ///< Entries taken from the target's completion queue.
  std::uint64_t wake_ups = 0;
  Seconds cpu{};
};

struct TransferOutcome {
  Method method = Method::store;
  std::string refusal;  ///< The initiator's completion status, if a provocation made it fail.
  Bytes arrived;        ///< The bytes that held the right value in the destination afterwards.
  Seconds time{};
  Seconds initiator_cpu{};
  TargetEffort target;
  std::optional<bool> target_queue_pair_failed;  ///< This is set only for RDMA methods.
};

}  // namespace railyard::traffic
