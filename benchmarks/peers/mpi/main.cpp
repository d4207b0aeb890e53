// One MPI rank, timed as nccl-tests times a collective: a warm-up, a barrier, iterations back to
// back, and then a verified pass. Rank 0 prints the slowest rank's seconds for one iteration, and
// the CPU seconds that all ranks together spent on one.
//
// Usage: benchmark-peers-mpi all_reduce|all_to_all BYTES WARM-UPS ITERATIONS
#include <mpi.h>

#include <cstdio>
#include <ctime>
#include <string>
#include <vector>

namespace {

double read_clock(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

class Collective {
 public:
  Collective(bool reduces, std::size_t bytes)
      : reduces_(reduces), input_(bytes / sizeof(float)), output_(input_.size()) {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks_);
  }

  [[nodiscard]] int rank() const { return rank_; }

  void run() {
    if (reduces_) {
      MPI_Allreduce(input_.data(), output_.data(), count(), MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    } else {
      MPI_Alltoall(input_.data(), block(), MPI_FLOAT, output_.data(), block(), MPI_FLOAT,
                   MPI_COMM_WORLD);
    }
  }

  void fill(int pass) {
    for (int index = 0; index < count(); ++index) {
      input_[index] = value(pass, rank_, index);
    }
  }

  [[nodiscard]] bool is_right(int pass) const {
    for (int index = 0; index < count(); ++index) {
      if (output_[index] != expected(pass, index)) {
        return false;
      }
    }
    return true;
  }

 private:
  /// Small whole numbers, whose sum is exact in any order.
  static float value(int pass, int rank, int index) {
    return static_cast<float>(pass + rank + index % 1021);
  }

  [[nodiscard]] float expected(int pass, int index) const {
    if (reduces_) {
      return (value(pass, 0, index) + value(pass, ranks_ - 1, index)) * static_cast<float>(ranks_) /
             2;
    }
    return value(pass, index / block(), rank_ * block() + index % block());
  }

  [[nodiscard]] int count() const { return static_cast<int>(input_.size()); }
  [[nodiscard]] int block() const { return count() / ranks_; }

  bool reduces_;
  std::vector<float> input_;
  std::vector<float> output_;
  int rank_ = 0;
  int ranks_ = 1;
};

double combine(double own, MPI_Op operation) {
  double all = 0;
  MPI_Allreduce(&own, &all, 1, MPI_DOUBLE, operation, MPI_COMM_WORLD);
  return all;
}

bool measure(Collective collective, int warm_ups, int iterations) {
  collective.fill(1);
  for (int count = 0; count < warm_ups; ++count) {
    collective.run();
  }
  MPI_Barrier(MPI_COMM_WORLD);  // The first one makes connections.
  MPI_Barrier(MPI_COMM_WORLD);
  const double cpu_at_start = read_clock(CLOCK_PROCESS_CPUTIME_ID);
  const double start = read_clock(CLOCK_MONOTONIC);
  for (int count = 0; count < iterations; ++count) {
    collective.run();
  }
  const double own_time = read_clock(CLOCK_MONOTONIC) - start;
  const double own_cpu = read_clock(CLOCK_PROCESS_CPUTIME_ID) - cpu_at_start;
  MPI_Barrier(MPI_COMM_WORLD);

  collective.fill(2);
  collective.run();
  const bool right = combine(collective.is_right(2) ? 0 : 1, MPI_SUM) == 0;
  const double time = combine(own_time, MPI_MAX);
  const double cpu = combine(own_cpu, MPI_SUM);
  if (collective.rank() == 0 && right) {
    std::printf("result %.9f %.9f\n", time / iterations, cpu / iterations);
  } else if (collective.rank() == 0) {
    std::fputs("MPI delivered wrong values\n", stderr);
  }
  return right;
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() != 4 || (words[0] != "all_reduce" && words[0] != "all_to_all")) {
    std::fputs("usage: benchmark-peers-mpi all_reduce|all_to_all BYTES WARM-UPS ITERATIONS\n",
               stderr);
    return 2;
  }
  MPI_Init(nullptr, nullptr);
  const bool right = measure({words[0] == "all_reduce", std::stoul(words[1])}, std::stoi(words[2]),
                             std::stoi(words[3]));
  MPI_Finalize();
  return right ? 0 : 1;
}
