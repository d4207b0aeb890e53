// Railyard at its defaults, against each peer as launched and at its best.
#include <fmt/core.h>

#include <algorithm>

#include "benchmarks/peers/contenders.hpp"
#include "benchmarks/peers/sections.hpp"
#include "common/errors.hpp"
#include "common/lists.hpp"
#include "controller/report/text/columns.hpp"
#include "controller/system/progress.hpp"

namespace railyard::peers {
namespace {

using traffic::Collective;

constexpr double raw_verbs_target = 0.95;
constexpr double open_mpi_target = 1.2;

/// Enough that the skew between the ranks' starts is lost in the mean.
int iterations_for(Bytes size, Bytes total) {
  return static_cast<int>(std::clamp<std::uint64_t>(total.count / size.count, 5, 32));
}

Trial stream_of(Bytes size) {
  return {Collective::send_recv, 2, size, iterations_for(size, 32_MiB)};
}

/// Even at idle priority its polling now and then wins a time slice, which costs it a few percent.
BitRate best_raw_rate(const Trial& trial, bool both_ways, Priority priority) {
  BitRate best;
  for (int attempt = 0; attempt < 3; ++attempt) {
    best = std::max(best, rate_of_ib_write_bw(trial, both_ways, priority));
  }
  return best;
}

std::string megabytes(BitRate rate) {
  return fmt::format("{:.1f}", 1e3 * gigabytes_per_second(rate));
}
std::string milliseconds(Seconds time) { return fmt::format("{:.2f}", 1e3 * time.count()); }
std::string ratio(double value) { return fmt::format("{:.2f}", value); }

std::string verdict(double value, double target) {
  return fmt::format("{} {}", target, value >= target ? "met" : "missed");
}

std::vector<MpiSetting> algorithms_of(Collective collective) {
  const bool reduces = collective == Collective::all_reduce;
  const std::vector<std::string> names =
      reduces ? std::vector<std::string>{"basic_linear", "nonoverlapping", "recursive_doubling",
                                         "ring",         "segmented_ring", "rabenseifner"}
              : std::vector<std::string>{"linear", "pairwise", "modified_bruck", "linear_sync"};
  const std::string variable =
      fmt::format("OMPI_MCA_coll_tuned_{}_algorithm", reduces ? "allreduce" : "alltoall");
  return transformed(names, [&](const std::string& name) {
    return MpiSetting{
        name, Priority::idle, {{"OMPI_MCA_coll_tuned_use_dynamic_rules", "1"}, {variable, name}}};
  });
}

/// UCX's own choice is to send small messages eagerly, and to fetch large ones by RDMA read.
std::vector<MpiSetting> protocols_for(const MpiSetting& base) {
  const auto with = [&](const char* name, const char* variable, const char* value) {
    MpiSetting setting = base;
    setting.name += fmt::format(", {}", name);
    setting.variables[variable] = value;
    return setting;
  };
  return {with("RDMA write", "UCX_RNDV_SCHEME", "put_zcopy"),
          with("always eager", "UCX_RNDV_THRESH", "inf"),
          with("never eager", "UCX_RNDV_THRESH", "1k")};
}

MpiTiming try_setting(const Trial& trial, const MpiSetting& setting) {
  const MpiTiming timing = time_open_mpi(trial, setting);
  show_progress(fmt::format("{} on {}, Open MPI, {}: {} ms, {} of them in its ranks",
                            to_string(trial.collective), trial.ranks, setting.name,
                            milliseconds(timing.time), milliseconds(timing.in_ranks)));
  return timing;
}

struct Best {
  MpiSetting setting;
  Seconds time;
};

/// The best algorithm, and then the best protocol for it.
Best tune_open_mpi(const Trial& trial, bool quick) {
  Best best{{"its own choice"}};
  best.time = try_setting(trial, best.setting).time;
  const auto try_all = [&](const std::vector<MpiSetting>& settings) {
    for (const MpiSetting& setting : settings) {
      try {
        if (const Seconds time = try_setting(trial, setting).time; time < best.time) {
          best = {setting, time};
        }
      } catch (const MachineError& error) {
        show_progress(fmt::format("leaving out {}: {}", setting.name, error.what()));
      }
    }
  };
  if (!quick) {
    try_all(algorithms_of(trial.collective));
    try_all(protocols_for(best.setting));
  }
  return best;
}

}  // namespace

void compare_with_raw_verbs(const Choices& choices) {
  const Trial trial = stream_of(choices.size);
  const BitRate ours{8 * static_cast<double>(trial.wire_bytes().count) /
                     time_trafficgen(trial).count()};
  std::vector<Row> rows{{"program", "MB/s", "ratio", "target"},
                        {"railyard-trafficgen, both ways", megabytes(ours), "", ""}};
  const auto add = [&](const char* name, bool both_ways, Priority priority) {
    const BitRate theirs = best_raw_rate(trial, both_ways, priority);
    const bool has_target = priority == Priority::idle && trial.size == 1_MiB;
    rows.push_back({name, megabytes(theirs), ratio(ours / theirs),
                    has_target ? verdict(ours / theirs, raw_verbs_target) : ""});
  };
  add("ib_write_bw, both ways, as launched", true, Priority::normal);
  add("ib_write_bw, both ways, idle priority", true, Priority::idle);
  add("ib_write_bw, one way, idle priority", false, Priority::idle);
  fmt::print("send_recv of {} on 2 ranks, summed over the directions\n{}\n",
             to_string(choices.size), align_columns(rows, "<>><"));
}

void compare_with_open_mpi(const Choices& choices) {
  const BitRate raw = best_raw_rate(stream_of(1_MiB), false, Priority::idle);
  std::vector<Row> rows{{"collective", "ranks", "Railyard", "as launched", "in ranks", "ratio",
                         "at best", "ratio", "target", "floor", "ceiling", "best setting"}};
  for (const Collective collective : choices.collectives) {
    for (const int ranks : choices.ranks) {
      const Trial trial{collective, ranks, choices.size, iterations_for(choices.size, 8_MiB)};
      const Seconds ours = time_trafficgen(trial);
      const MpiTiming launched = try_setting(trial, {"as launched", Priority::normal});
      const Best best = tune_open_mpi(trial, choices.quick);
      const Seconds floor = trial.wire_bytes() / raw;
      rows.push_back({to_string(collective), std::to_string(ranks), milliseconds(ours),
                      milliseconds(launched.time), milliseconds(launched.in_ranks),
                      ratio(launched.time / ours), milliseconds(best.time), ratio(best.time / ours),
                      verdict(best.time / ours, open_mpi_target), milliseconds(floor),
                      ratio(best.time / floor), best.setting.name});
    }
  }
  fmt::print(
      "Collectives of {} against Open MPI over UCX, in ms\n{}"
      "in ranks: CPU time that Open MPI's ranks take from the device, mostly by polling\n"
      "floor: the payload alone, at ib_write_bw's best rate; ceiling: the ratio that it allows\n\n",
      to_string(choices.size), align_columns(rows, "<>>>>>>><>><"));
}

}  // namespace railyard::peers
