#include "trafficgen/runtime/nccl_tests_flags.hpp"

#include <numeric>

namespace railyard::traffic {
namespace {

constexpr std::size_t most_sizes = 100'000;
constexpr Bytes largest_size = 256_GiB;  ///< A grant's offset has 40 bits.

void read_sizes(const FlagReader& flags, Benchmark& benchmark) {
  const Bytes usual = benchmark.min_bytes;
  benchmark.max_bytes = flags.value("--maxbytes", usual, parse_bytes);
  benchmark.min_bytes =
      flags.value("--minbytes", std::min(usual, benchmark.max_bytes), parse_bytes);
  if (!flags.has("--maxbytes")) {
    benchmark.max_bytes =
        flags.has("--report") ? benchmark.min_bytes : std::max(usual, benchmark.min_bytes);
  }
  benchmark.step_bytes = flags.value("--stepbytes", benchmark.step_bytes, parse_bytes);
  benchmark.step_factor = flags.integer("--stepfactor", 1, 1024).value_or(1);
  if (benchmark.min_bytes > benchmark.max_bytes) {
    throw InputError("-b {} is larger than -e {}", benchmark.min_bytes, benchmark.max_bytes);
  }
  if (benchmark.max_bytes > largest_size) {
    throw InputError("{} is too large: the most is {}", benchmark.max_bytes, largest_size);
  }
  for (Bytes size = benchmark.min_bytes; size <= benchmark.max_bytes;) {
    if (benchmark.sizes.size() == most_sizes) {
      throw InputError("too many sizes from -b to -e: give a larger -i, or a factor with -f");
    }
    benchmark.sizes.push_back(size);
    size = benchmark.step_factor > 1
               ? Bytes{std::max<std::uint64_t>(size.count * benchmark.step_factor, 1)}
               : size + benchmark.step_bytes;
  }
}

}  // namespace

Collective read_collective(const FlagReader& flags, const std::string& program_path) {
  const std::string program = program_path.substr(program_path.rfind('/') + 1);
  if (!flags.has("collective") && !program.ends_with("_perf")) {
    throw InputError("name a collective, such as all_reduce, or give --program: see --help");
  }
  std::string name = flags.has("collective") ? flags.text("collective") : program;
  if (name.ends_with("_perf")) {
    name.erase(name.rfind('_'));
  }
  if (name == "alltoall") {
    return Collective::all_to_all;
  }
  return name == "sendrecv" ? Collective::send_recv : parse_collective(name);
}

Benchmark read_benchmark(const FlagReader& flags, Collective collective, int ranks) {
  Benchmark benchmark;
  read_sizes(flags, benchmark);
  benchmark.types =
      flags.text("--datatype") == "all"
          ? all_data_types()
          : std::vector{flags.value("--datatype", DataType::float32, parse_data_type)};
  benchmark.ops = flags.text("--op") == "all"
                      ? all_reduce_ops()
                      : std::vector{flags.value("--op", ReduceOp::sum, parse_reduce_op)};
  if (flags.text("--root") == "all" || flags.text("--root") == "-1") {
    benchmark.roots.resize(ranks);
    std::iota(benchmark.roots.begin(), benchmark.roots.end(), 0);
  } else {
    benchmark.roots = {flags.integer("--root", 0, ranks - 1).value_or(0)};
  }
  // Scripts give one set of flags to all of nccl-tests' programs, which ignore what does not apply.
  benchmark.ops.resize(reduces(collective) ? benchmark.ops.size() : 1);
  benchmark.roots.resize(has_root(collective) ? benchmark.roots.size() : 1);

  benchmark.iterations = flags.integer("--iters", 1, largest_count).value_or(benchmark.iterations);
  benchmark.warmup_iterations = flags.integer("--warmup_iters", 0, largest_count).value_or(1);
  benchmark.aggregated_iterations = flags.integer("--agg_iters", 1, largest_count).value_or(1);
  benchmark.cycles = flags.integer("--run_cycles", 0, largest_count).value_or(1);
  benchmark.checks = flags.integer("--check", 0, largest_count).value_or(1);
  benchmark.blocking = flags.integer("--blocking", 0, 3).value_or(0);
  benchmark.average = static_cast<Benchmark::Average>(flags.integer("--average", 0, 3).value_or(1));
  benchmark.per_iteration = flags.integer("--per_iter_timing", 0, 1) == 1;
  benchmark.per_iteration_skip =
      flags.integer("--per_iter_skip", 0, benchmark.iterations - 1).value_or(0);
  if (benchmark.per_iteration_skip > 0 && !benchmark.per_iteration) {
    throw InputError("-K needs -I 1");
  }
  benchmark.timestamps = flags.integer("--report_timestamps", 0, 1) == 1;
  benchmark.json_file = flags.text("--output_file");
  for (const FixedFlag& flag : fixed_flags()) {
    if (flags.has(flag.name) && flags.text(flag.name) != flag.value) {
      throw InputError("{} can only be {}: there is no GPU here, and each process is one rank",
                       flag.short_name, flag.value);
    }
  }
  return benchmark;
}

}  // namespace railyard::traffic
