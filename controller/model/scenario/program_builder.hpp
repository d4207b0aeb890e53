// Writes a program scaled down: sizes and compute times shrink alike, so their ratio stays.
#pragma once

#include <map>

#include "trafficgen/schedule/program.hpp"

namespace railyard {

class ProgramBuilder {
 public:
  ProgramBuilder(int ranks, double scale);

  void compute(int rank, Seconds time);
  /// Sets the call's group, and its size from the real `bytes`. Groups with the same members share
  /// their connections and their order, unless `stream` differs. A group of one rank does nothing.
  void communicate(int rank, const std::vector<int>& members, int stream, traffic::Communicate call,
                   double bytes);
  void wait(int rank);

  [[nodiscard]] const traffic::Program& program() const { return program_; }
  /// By group.
  [[nodiscard]] const std::vector<int>& streams() const { return streams_; }

 private:
  double scale_;
  traffic::Program program_;
  std::vector<int> streams_;
  std::map<std::pair<int, std::vector<int>>, int> groups_;
};

}  // namespace railyard
