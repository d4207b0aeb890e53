#include "controller/switch/flow_queues.hpp"

#include <algorithm>

#include "controller/model/fabric/wire.hpp"

namespace railyard::asic {
namespace {

/// Nothing tells the model that a queue pair has gone, so beyond this the idle ones are forgotten.
constexpr std::size_t most_idle_flows = 4096;

/// Sequence numbers have 24 bits, and wrap.
bool precedes(std::uint32_t a, std::uint32_t b) { return ((a - b) & 0x800000U) != 0; }

}  // namespace

void FlowQueues::push(const FlowKey& key, Packet packet) {
  if (flows_.size() > waiting_.size() + most_idle_flows) {
    std::erase_if(flows_, [](const auto& entry) { return entry.second.packets.empty(); });
  }
  Flow& flow = flows_[key];
  if (flow.packets.empty()) {
    waiting_.push_back(&flow);
  }
  depth_ += packet.header.size;
  flow.packets.push_back(std::move(packet));
}

std::vector<Packet> FlowQueues::remove(Flow& flow, const std::deque<Packet>::iterator& from) {
  std::vector<Packet> removed(std::make_move_iterator(from),
                              std::make_move_iterator(flow.packets.end()));
  flow.packets.erase(from, flow.packets.end());
  for (const Packet& packet : removed) {
    depth_ = depth_ - packet.header.size;
  }
  if (flow.packets.empty()) {
    std::erase(waiting_, &flow);
  }
  return removed;
}

std::vector<Packet> FlowQueues::go_back(const Header& request) {
  const auto flow = flows_.find(flow_of(request));
  if (flow == flows_.end()) {
    return {};
  }
  auto& packets = flow->second.packets;
  const auto is_request = [](const Packet& packet) { return packet.header.kind == Kind::request; };
  const auto stays = [&](const Packet& packet) {
    return !is_request(packet) || precedes(packet.header.sequence, request.sequence);
  };
  const auto last = std::find_if(packets.rbegin(), packets.rend(), is_request);
  if (last == packets.rend() || stays(*last)) {
    return {};
  }
  return remove(flow->second, std::stable_partition(packets.begin(), packets.end(), stays));
}

std::vector<Packet> FlowQueues::clear() {
  std::vector<Packet> all;
  while (!waiting_.empty()) {
    Flow& flow = *waiting_.back();
    std::ranges::move(remove(flow, flow.packets.begin()), std::back_inserter(all));
  }
  return all;
}

void FlowQueues::slow_down(Seconds now, const FlowKey& key, const Dcqcn& settings,
                           BitRate line_rate) {
  if (const auto flow = flows_.find(key); flow != flows_.end()) {
    auto& control = flow->second.control;
    (control ? *control : control.emplace(settings, line_rate)).notify(now);
  }
}

Seconds FlowQueues::ready_at() const {
  Seconds earliest = never;
  for (const Flow* flow : waiting_) {
    earliest = std::min(earliest, flow->ready_at);
  }
  return earliest;
}

Packet FlowQueues::pop(Seconds now, BitRate line_rate) {
  const auto next = std::ranges::min_element(waiting_, {}, [&](const Flow* flow) {
    return flow->ready_at <= now ? turns_.turn_of(flow->tag) : never.count();
  });
  Flow& flow = **next;
  Packet packet = std::move(flow.packets.front());
  flow.packets.pop_front();
  if (flow.packets.empty()) {
    waiting_.erase(next);
  }
  const Bytes size = packet.header.size;
  depth_ = depth_ - size;
  turns_.take(flow.tag, static_cast<double>(size.count));
  if (flow.control) {
    // A flow makes up for being served a little late, or it would fall short of its rate.
    flow.ready_at = std::max(flow.ready_at, now - 2 * (burst / line_rate)) +
                    wire_bytes(size) / flow.control->rate(now);
    flow.control->count_sent(now, size);
  }
  return packet;
}

}  // namespace railyard::asic
