#include "controller/model/scenario/program_builder.hpp"

#include <algorithm>
#include <cmath>

namespace railyard {

ProgramBuilder::ProgramBuilder(int ranks, double scale) : scale_(scale) {
  program_.ranks.resize(ranks);
}

void ProgramBuilder::compute(int rank, Seconds time) {
  program_.ranks.at(rank).emplace_back(traffic::Compute{time / scale_});
}

void ProgramBuilder::communicate(int rank, const std::vector<int>& members, int stream,
                                 traffic::Communicate call, double bytes) {
  if (members.size() < 2) {
    return;
  }
  const auto [group, is_new] = groups_.try_emplace({stream, members}, groups_.size());
  if (is_new) {
    program_.groups.push_back(members);
    streams_.push_back(stream);
  }
  // A scaled size is at least one unit. The upper bound only keeps absurd sizes from overflowing.
  constexpr std::uint64_t block = 16;
  constexpr double most_units = 0x1p40;
  const std::uint64_t unit =
      has_blocks(call.collective) ? block * members.size() : element_bytes(call.type);
  const double units = std::round(bytes / scale_ / static_cast<double>(unit));
  call.size = {unit * static_cast<std::uint64_t>(std::clamp(units, 1.0, most_units))};
  call.group = group->second;
  program_.ranks.at(rank).emplace_back(call);
}

void ProgramBuilder::wait(int rank) { program_.ranks.at(rank).emplace_back(traffic::Wait{}); }

}  // namespace railyard
