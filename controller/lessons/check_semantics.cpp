// The check of lab 1. The student must provoke an RNR (receiver not ready) NAK, lower the path MTU,
// and answer two questions from a packet capture.
#include <fmt/core.h>

#include <algorithm>

#include "controller/lessons/checks.hpp"
#include "controller/lessons/transfer/transfer.hpp"

namespace railyard {
namespace {

/// The RNR NAKs that all of the host's devices have sent since the lab began.
std::uint64_t rnr_naks_sent(GradedLab& lab, const std::string& host) {
  std::uint64_t total = 0;
  for (const RdmaPort& port : lab.status().info.ports) {
    if (port.port.node == host) {
      const Finished shown =
          lab.exec(host, {"rdma", "statistic", "show", "link", port.device + "/1"});
      const std::vector<std::string> words = split(shown.out, ' ');
      const auto label = std::ranges::find(words, "send_rnr_err");
      if (words.end() - label < 2) {
        throw GradedLab::unreadable("the counters of " + port.device, shown);
      }
      total += std::stoull(label[1]);
    }
  }
  return total;
}

MethodResult transfer_to_h2(GradedLab& lab, const traffic::TransferPlan& plan) {
  return run_transfers(lab.agent(), lab.status(), {.plan = plan, .target = "h2"}).methods.front();
}

/// Like GradedLab::compare_answer(), but for a byte count or a code, which must be exactly right.
void compare_exactly(GradedLab& lab, std::string name, const std::string& key, std::uint64_t truth,
                     std::string hint) {
  if (lab.answer(key) == nullptr) {
    lab.ask_for_answer(std::move(name), key);
    return;
  }
  const std::string& answer = lab.answer(key)->text;
  char* end = nullptr;
  const std::uint64_t said =
      std::strtoull(answer.c_str(), &end, lower(answer).starts_with("0x") ? 16 : 10);
  if (answer.empty() || *end != '\0') {
    throw InputError("{}: \"{}\" is not a whole number: write it as 250 or 0xfa", key, answer);
  }
  const char* miss = said > truth ? "too high" : "too low";
  lab.step(std::move(name), said == truth,
           fmt::format("{}={} is {}", key, answer, said == truth ? "right" : miss),
           std::move(hint));
}

}  // namespace

void check_semantics(GradedLab& lab) {
  using traffic::Method;
  const std::uint64_t naks = rnr_naks_sent(lab, "h2");
  lab.step("a missing receive", naks > 0, fmt::format("h2 has sent {} RNR NAKs", naks),
           "send to h2 while it has no receive posted, as in step 7");
  lab.expect_health("`railyard heal` mends the lab");
  if (!lab.passed()) {
    return;
  }

  constexpr std::uint64_t wanted_packets = 16;
  const MethodResult write = transfer_to_h2(lab, {.methods = {Method::write}, .size = 16_KiB});
  if (!lab.step("a WRITE in 16 packets", write.outcome && write.wire.packets_out == wanted_packets,
                write.outcome ? fmt::format("16 KiB took {} packets", write.wire.packets_out)
                              : write.error,
                "how much must each packet carry? Give h1:r0a or h2:r0a an MTU that holds that "
                "with its headers, but not twice that")) {
    return;
  }

  const MethodResult read = transfer_to_h2(lab, {.methods = {Method::read}, .size = {10'000}});
  const MethodResult refused = transfer_to_h2(
      lab, {.methods = {Method::read}, .provocation = traffic::Provocation::bad_rkey});
  if (!read.outcome || !refused.outcome || refused.packets.empty()) {
    lab.step("READs work", false, read.error + refused.error,
             "`railyard heal`, then lower only the MTU");
    return;
  }
  compare_exactly(lab, "a READ's overhead", "overhead", read.wire.overhead.count,
                  "count the request too, and see in step 4 which packets have a RETH or an AETH");
  compare_exactly(lab, "a bad rkey's syndrome", "syndrome",
                  refused.packets.back().syndrome.value_or(0),
                  "it is in the AETH of the NAK in step 8; write it with its 0x");
}

}  // namespace railyard
