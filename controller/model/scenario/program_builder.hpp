// A program lists the compute and the collectives of each rank. A real training step moves too much
// data for an emulation, so this builds a program that is scaled down. Sizes and compute times are
// divided by the same `scale`, which keeps the ratio of communication to compute.
#pragma once

#include <map>

#include "trafficgen/schedule/program.hpp"

namespace railyard {

class ProgramBuilder {
 public:
  ProgramBuilder(int ranks, double scale);

  void compute(int rank, Seconds time);
  /// Adds a collective among `members` to the rank's list; `bytes` is its size before scaling.
  /// `stream` is any number that the caller chooses to keep kinds of traffic apart. Calls with the
  /// same members and the same `stream` form one group, which shares its connections and runs its
  /// calls in order. A collective of one rank is left out.
  void communicate(int rank, const std::vector<int>& members, int stream, traffic::Communicate call,
                   double bytes);
  /// Makes the rank wait for the asynchronous collectives that it has started.
  void wait(int rank);

  [[nodiscard]] const traffic::Program& program() const { return program_; }
  /// Returns the stream of each of the program's groups.
  [[nodiscard]] const std::vector<int>& streams() const { return streams_; }

 private:
  double scale_;
  traffic::Program program_;
  std::vector<int> streams_;
  std::map<std::pair<int, std::vector<int>>, int> groups_;
};

}  // namespace railyard
