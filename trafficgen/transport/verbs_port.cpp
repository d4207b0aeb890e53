#include "trafficgen/transport/verbs_port.hpp"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>

namespace railyard::traffic {
namespace {

/// Completion queues double in size, so that a ring's two connections do not pay for a large one.
constexpr int first_queue_completions = 511;
constexpr std::size_t most_doublings = 2;
/// Twice the depth, since a failed queue pair's entries can still be there beside its successor's.
constexpr int completions_per_qp = 2 * (QueuePair::send_depth + QueuePair::receive_depth);

template <typename T>
T* created(T* object, const PortDescription& port, std::string_view what) {
  if (object == nullptr) {
    throw MachineError(fmt::format(
        "cannot create {} on {}: {}; check `ulimit -l`, or use fewer queue pairs and channels",
        what, port.device, error_text(errno)));
  }
  return object;
}

ibv_mr* register_arena(ibv_pd* domain, std::span<std::byte> arena, unsigned access,
                       const PortDescription& port, const ibv_device_attr& limits) {
  const std::string size = to_string(Bytes{arena.size()});
  if (arena.size() > limits.max_mr_size) {
    throw MachineError(fmt::format("{} registers at most {}, not {}: use a smaller size",
                                   port.device, to_string(Bytes{limits.max_mr_size}), size));
  }
  ibv_mr* region = ibv_reg_mr(domain, arena.data(), arena.size(), access);
  if (region == nullptr) {
    const std::string cause = error_text(errno);
    rlimit limit{};
    getrlimit(RLIMIT_MEMLOCK, &limit);
    throw MachineError(fmt::format(
        "cannot register {} with {}: {}; {}", size, port.device, cause,
        limit.rlim_cur == RLIM_INFINITY
            ? "use a smaller size"
            : fmt::format("locked memory is limited to {}: raise it with `ulimit -l unlimited`, or "
                          "memlock in /etc/security/limits.conf",
                          to_string(Bytes{limit.rlim_cur}))));
  }
  return region;
}

ibv_mtu to_verbs_mtu(int bytes) {
  return static_cast<ibv_mtu>(std::countr_zero(static_cast<unsigned>(bytes)) - 7);
}

}  // namespace

VerbsPort::VerbsPort(TransportContext& context, ChosenPort chosen, ibv_access_flags remote_access)
    : chosen_(std::move(chosen)),
      access_(IBV_ACCESS_LOCAL_WRITE | remote_access),
      device_(open_device(chosen_.port.device)),
      domain_(created(ibv_alloc_pd(device_.get()), chosen_.port, "a protection domain")),
      channel_(
          created(ibv_create_comp_channel(device_.get()), chosen_.port, "a completion channel")),
      watch_(context.loop, channel_->fd, [this] { on_event(); }) {
  errno = ibv_query_device(device_.get(), &limits_);
  check(-errno, "query " + chosen_.port.device);
  if (limits_.max_qp_wr < QueuePair::receive_depth || limits_.max_cqe < completions_per_qp) {
    throw MachineError(
        fmt::format("the queues of {} are too short: {} work requests, {} completions",
                    chosen_.port.device, limits_.max_qp_wr, limits_.max_cqe));
  }
  region_.reset(
      register_arena(domain_.get(), context.arena.bytes(), access_, chosen_.port, limits_));
  watch_.await_readable();  // This also makes the channel non-blocking.
}

PortAddress VerbsPort::address() const {
  return {chosen_.gid.address, reinterpret_cast<std::uintptr_t>(region_->addr), region_->rkey,
          chosen_.port.mtu, chosen_.port.lid};
}

ibv_cq* VerbsPort::reserve_completions() {
  if (std::ssize(queue_pairs_) >= limits_.max_qp) {
    throw MachineError(fmt::format("{} has only {} queue pairs: use fewer --qps or --channels",
                                   chosen_.port.device, limits_.max_qp));
  }
  if (spare_completions_ < completions_per_qp) {
    const std::size_t doublings = std::min(completion_queues_.size(), most_doublings);
    spare_completions_ =
        std::min(((first_queue_completions + 1) << doublings) - 1, limits_.max_cqe);
    completion_queues_.emplace_back(
        created(ibv_create_cq(device_.get(), spare_completions_, nullptr, channel_.get(), 0),
                chosen_.port, "a completion queue"));
    ibv_req_notify_cq(completion_queues_.back().get(), 0);
  }
  spare_completions_ -= completions_per_qp;
  return completion_queues_.back().get();
}

void VerbsPort::on_event() {
  ibv_cq* queue = nullptr;
  void* unused = nullptr;
  if (ibv_get_cq_event(channel_.get(), &queue, &unused) == 0) {
    ibv_ack_cq_events(queue, 1);
    // Asked for before polling, so that no completion can slip between the two.
    ibv_req_notify_cq(queue, 0);
    drain(queue);
  }
  watch_.await_readable();
}

void VerbsPort::drain(ibv_cq* queue) {
  while (true) {
    if (undelivered_.empty()) {
      const int count = ibv_poll_cq(queue, static_cast<int>(batch_.size()), batch_.data());
      if (check(count, "poll a completion queue") == 0) {
        return;
      }
      undelivered_ = std::span{batch_}.first(count);
    }
    const ibv_wc completion = undelivered_.front();
    undelivered_ = undelivered_.subspan(1);
    if (QueuePair* owner = queue_pairs_[completion.wr_id]) {
      owner->deliver(completion);
    }
  }
}

QueuePair::QueuePair(VerbsPort& port, Handler on_completion, Receives receives)
    : port_(port),
      on_completion_(std::move(on_completion)),
      receives_(receives),
      index_(port.queue_pairs_.size()),
      completions_(port.reserve_completions()) {
  renew();
  port_.queue_pairs_.push_back(this);
}

QueuePair::~QueuePair() { port_.queue_pairs_[index_] = nullptr; }

void QueuePair::stop() {
  ibv_qp_attr error{.qp_state = IBV_QPS_ERR};
  ibv_modify_qp(qp_.get(), &error, IBV_QP_STATE);
  port_.drain(completions_);
}

void QueuePair::renew() {
  ibv_qp_init_attr shape{.send_cq = completions_,
                         .recv_cq = completions_,
                         .cap = {.max_send_wr = send_depth,
                                 .max_recv_wr = receive_depth,
                                 .max_send_sge = 1,
                                 .max_recv_sge = 1},
                         .qp_type = IBV_QPT_RC};
  // Made while the old one exists, so that their numbers tell their completions apart.
  qp_.reset(
      created(ibv_create_qp(port_.domain_.get(), &shape), port_.description(), "a queue pair"));
  ibv_qp_attr init{.qp_state = IBV_QPS_INIT,
                   .qp_access_flags = port_.access_,
                   .port_num = static_cast<std::uint8_t>(port_.description().port)};
  errno = ibv_modify_qp(qp_.get(), &init,
                        IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);
  check(-errno, "initialise a queue pair");
  for (int count = 0; receives_ == Receives::kept_full && count < receive_depth; ++count) {
    post_receive();
  }
}

std::string connect_failure(int error) {
  return "cannot connect a queue pair: " +
         (error == ENETDOWN ? "the port is down"
          : error == ETIMEDOUT
              ? error_text(error) +
                    " (the host has no route to the peer, or its next hop does not answer)"
              : error_text(error));
}

int QueuePair::connect(const PortAddress& remote, std::uint32_t remote_number, std::uint32_t label,
                       const VerbsSettings& settings) {
  // The kernel would spend a second on looking for the next hop, and block this thread meanwhile.
  if (ibv_port_attr state{};
      ibv_query_port(port_.device_.get(), port_.description().port, &state) == 0 &&
      state.state == IBV_PORT_DOWN) {
    return ENETDOWN;
  }
  remote_ = remote;
  const PortDescription& local = port_.description();
  const std::uint8_t reads = (port_.access_ & IBV_ACCESS_REMOTE_READ) != 0 ? 1 : 0;
  ibv_qp_attr attributes{.qp_state = IBV_QPS_RTR,
                         .path_mtu = to_verbs_mtu(std::min(local.mtu, remote.mtu)),
                         .dest_qp_num = remote_number,
                         .max_rd_atomic = reads,
                         .max_dest_rd_atomic = reads,
                         .min_rnr_timer = static_cast<std::uint8_t>(settings.rnr_timer),
                         .timeout = static_cast<std::uint8_t>(settings.timeout),
                         .retry_cnt = static_cast<std::uint8_t>(settings.retry_count),
                         .rnr_retry = static_cast<std::uint8_t>(settings.rnr_retry)};
  ibv_ah_attr& path = attributes.ah_attr;
  path.port_num = local.port;
  if (local.infiniband) {
    path.dlid = remote.lid;
  } else {
    path.is_global = 1;
    std::memcpy(path.grh.dgid.raw, remote.gid.data(), remote.gid.size());
    path.grh.sgid_index = port_.chosen_.gid.index;
    path.grh.flow_label = label;
    path.grh.hop_limit = 255;
    path.grh.traffic_class = settings.traffic_class;
  }
  if (const int error =
          ibv_modify_qp(qp_.get(), &attributes,
                        IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
                            IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER)) {
    return error;
  }
  attributes.qp_state = IBV_QPS_RTS;
  return ibv_modify_qp(qp_.get(), &attributes,
                       IBV_QP_STATE | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
                           IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC);
}

ibv_sge QueuePair::entry_for(std::span<const std::byte> memory) const {
  return {reinterpret_cast<std::uintptr_t>(memory.data()),
          static_cast<std::uint32_t>(memory.size()), port_.region_->lkey};
}

int QueuePair::post(const Write& write) {
  return post(write.immediate ? IBV_WR_RDMA_WRITE_WITH_IMM : IBV_WR_RDMA_WRITE, write);
}

int QueuePair::post(ibv_wr_opcode opcode, const Write& places) {
  ibv_sge source = entry_for(places.source);
  ibv_send_wr request{};
  request.wr_id = index_;
  request.sg_list = &source;
  request.num_sge = places.source.empty() ? 0 : 1;
  request.opcode = opcode;
  request.send_flags = places.signalled ? IBV_SEND_SIGNALED : 0;
  request.imm_data = htobe32(places.immediate.value_or(0));
  request.wr.rdma = {remote_.arena + places.remote_offset, remote_.rkey};
  ibv_send_wr* rejected = nullptr;
  return ibv_post_send(qp_.get(), &request, &rejected);
}

bool QueuePair::failed() const {
  ibv_qp_attr attributes{};
  ibv_qp_init_attr shape{};
  errno = ibv_query_qp(qp_.get(), &attributes, IBV_QP_STATE, &shape);
  check(-errno, "query a queue pair");
  return attributes.qp_state == IBV_QPS_ERR;
}

void QueuePair::deliver(const ibv_wc& completion) {
  if (completion.qp_num != number()) {
    return;
  }
  if (receives_ == Receives::kept_full && completion.status == IBV_WC_SUCCESS &&
      completion.opcode == IBV_WC_RECV_RDMA_WITH_IMM) {
    post_receive();
  }
  on_completion_(completion);
}

void QueuePair::post_receive(std::span<std::byte> buffer) {
  ibv_sge entry = entry_for(buffer);
  ibv_recv_wr request{.wr_id = index_, .sg_list = &entry, .num_sge = buffer.empty() ? 0 : 1};
  ibv_recv_wr* rejected = nullptr;
  // This fails only on a broken queue pair, and that reports itself with a completion.
  ibv_post_recv(qp_.get(), &request, &rejected);
}

}  // namespace railyard::traffic
