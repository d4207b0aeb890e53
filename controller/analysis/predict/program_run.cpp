#include "controller/analysis/predict/program_run.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <queue>
#include <unordered_map>
#include <utility>

namespace railyard::predict {
namespace {

constexpr double time_tolerance = 1e-9;
constexpr double never = std::numeric_limits<double>::infinity();

/// Time jumps from one event to the next: a rank's timer expires, or a leg ends. In between, each
/// active leg advances at a constant speed, which is 1 unless it crosses an overloaded link. The
/// speeds are worked out again whenever a leg on such a link starts or ends.
class ProgramRun {
 public:
  ProgramRun(const std::vector<Tenant>& tenants, std::size_t links)
      : tenants_(tenants), ends_(tenants.size()), usage_(links) {
    for (std::size_t tenant = 0; tenant < tenants.size(); ++tenant) {
      const traffic::Program& program = *tenants[tenant].program;
      for (const auto& operations : program.ranks) {
        if (!operations.empty()) {
          timers_.emplace(0, ranks_.size());
          ranks_.push_back({tenant, groups_.size(), &operations, tenants[tenant].iterations - 1});
        }
      }
      for (const auto& members : program.groups) {
        const auto takes_part = [&](int rank) { return !program.ranks[rank].empty(); };
        groups_.push_back({tenant, std::ranges::count_if(members, takes_part)});
      }
    }
  }

  std::vector<Seconds> run() && {
    while (!timers_.empty() || !active_.empty()) {
      if (std::exchange(changed_, false)) {
        share_links();
      }
      double span = timers_.empty() ? never : timers_.top().first - now_;
      for (const Active& active : active_) {
        span = std::min(span, active.left / active.speed);
      }
      now_ += span;
      end_legs(span);
      while (!timers_.empty() && timers_.top().first <= now_ * (1 + time_tolerance)) {
        const std::size_t rank = timers_.top().second;
        timers_.pop();
        advance(rank);
      }
    }
    return std::move(ends_);
  }

 private:
  struct RankState {
    std::size_t tenant = 0;
    std::size_t first_group = 0;
    const std::vector<traffic::Operation>* operations = nullptr;
    int iterations_left = 0;
    std::size_t next = 0;
    int background = 0;  ///< The number of its asynchronous collectives that have not ended.
    bool waits = false;  ///< True while it waits for `background` to reach 0.
    std::map<int, std::size_t> started;  ///< How many collectives it has started in each group.
  };
  /// One collective of a group, and the ranks that have reached it.
  struct Meeting {
    const traffic::Communicate* call = nullptr;
    /// Each rank, and whether it called asynchronously.
    std::vector<std::pair<std::size_t, bool>> ranks;
  };
  struct Group {
    std::size_t tenant = 0;
    std::ptrdiff_t size = 0;
    std::map<std::size_t, Meeting> meetings;  ///< In the order of calls. Only the first can run.
    bool running = false;
  };
  struct Active {
    std::size_t group = 0;
    std::span<const Leg> legs;  ///< The first is under way.
    double left = 0;            ///< The seconds that the first leg still needs at full speed.
    double speed = 1;
  };
  using Timer = std::pair<double, std::size_t>;

  void advance(std::size_t index) {
    RankState& rank = ranks_[index];
    ends_[rank.tenant] = Seconds{now_};
    for (;; ++rank.next) {
      const bool at_end = rank.next == rank.operations->size();
      if (at_end || std::holds_alternative<traffic::Wait>((*rank.operations)[rank.next])) {
        if (rank.waits = rank.background > 0; rank.waits) {
          return;
        }
        if (at_end) {
          if (rank.iterations_left-- > 0) {
            rank.next = 0;
            timers_.emplace(now_, index);
          }
          return;
        }
      } else if (!begin(index, (*rank.operations)[rank.next])) {
        ++rank.next;
        return;
      }
    }
  }

  /// Starts an operation. Returns true if the rank goes on without waiting for it.
  bool begin(std::size_t index, const traffic::Operation& operation) {
    if (const auto* compute = std::get_if<traffic::Compute>(&operation)) {
      timers_.emplace(now_ + compute->time.count(), index);
      return false;
    }
    RankState& rank = ranks_[index];
    const auto& call = std::get<traffic::Communicate>(operation);
    Meeting& meeting = groups_[rank.first_group + call.group].meetings[rank.started[call.group]++];
    meeting.call = &call;
    meeting.ranks.emplace_back(index, call.async);
    rank.background += call.async ? 1 : 0;
    start_if_ready(rank.first_group + call.group);
    return call.async;
  }

  void start_if_ready(std::size_t index) {
    Group& group = groups_[index];
    if (!group.running && !group.meetings.empty() &&
        std::ssize(group.meetings.begin()->second.ranks) == group.size) {
      group.running = true;
      proceed(index, tenants_[group.tenant].legs_of(*group.meetings.begin()->second.call));
    }
  }

  /// Starts the first of the legs that a group's collective has left, or ends the collective.
  void proceed(std::size_t index, std::span<const Leg> legs) {
    if (!legs.empty()) {
      active_.push_back({index, legs, legs.front().time.count()});
      count_usage(legs.front(), 1);
      return;
    }
    Group& group = groups_[index];
    for (const auto& [member, went_on] : group.meetings.begin()->second.ranks) {
      RankState& rank = ranks_[member];
      if (!went_on || (--rank.background == 0 && std::exchange(rank.waits, false))) {
        timers_.emplace(now_, member);
      }
    }
    group.meetings.erase(group.meetings.begin());
    group.running = false;
    start_if_ready(index);
  }

  void end_legs(double span) {
    std::vector<Active> ended;
    for (Active& active : active_) {
      active.left -= span * active.speed;
    }
    const auto has_ended = [&](const Active& active) {
      return active.left <= now_ * time_tolerance;
    };
    std::ranges::copy_if(active_, std::back_inserter(ended), has_ended);
    std::erase_if(active_, has_ended);
    for (const Active& active : ended) {
      count_usage(active.legs.front(), -1);
      proceed(active.group, active.legs.subspan(1));
    }
  }

  [[nodiscard]] bool is_overloaded(LinkId link) const { return usage_[link] > 1 + 1e-6; }

  void count_usage(const Leg& leg, double sign) {
    for (const auto& [link, busy] : leg.busy) {
      const bool before = is_overloaded(link);
      usage_[link] += sign * (busy / leg.time);
      changed_ = changed_ || before || is_overloaded(link);
    }
  }

  /// Only overloaded links can hold a leg back. A leg's rate is that of its largest flow.
  void share_links() {
    Routes routes;
    std::vector<double> limits;
    std::unordered_map<LinkId, LinkId> numbers;
    for (const Active& active : active_) {
      const Leg& leg = active.legs.front();
      for (const auto& [link, busy] : leg.busy) {
        if (is_overloaded(link)) {
          routes.links.push_back(numbers.try_emplace(link, numbers.size()).first->second);
          routes.weights.push_back(busy.count() / leg.flow_bytes);
        }
      }
      routes.close();
      limits.push_back(leg.flow_bytes / leg.time.count());
    }
    const auto rates = fair_rates(routes, limits, std::vector<double>(numbers.size(), 1));
    for (std::size_t index = 0; index < active_.size(); ++index) {
      active_[index].speed = rates[index] / limits[index];
    }
  }

  const std::vector<Tenant>& tenants_;
  std::vector<Seconds> ends_;
  std::vector<RankState> ranks_;
  std::vector<Group> groups_;
  std::priority_queue<Timer, std::vector<Timer>, std::greater<>> timers_;
  std::vector<Active> active_;
  std::vector<double> usage_;  ///< The share of each link that the legs would take at full speed.
  bool changed_ = false;
  double now_ = 0;
};

}  // namespace

std::vector<Seconds> run_programs(const std::vector<Tenant>& tenants, std::size_t links) {
  return ProgramRun(tenants, links).run();
}

}  // namespace railyard::predict
