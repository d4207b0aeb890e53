// One step of a training job is a mix of computation and collectives, in several groups of ranks
// (processes, one for each GPU). A Program lists what each rank does in such a step. Railyard
// builds one from the description of a model or from an NCCL log, and the traffic generator runs
// it.
#pragma once

#include <variant>
#include <vector>

#include "common/units.hpp"
#include "trafficgen/schedule/collective.hpp"

namespace railyard::traffic {

/// A timer that stands for work on the GPU.
struct Compute {
  Seconds time{};
  bool operator==(const Compute&) const = default;
};

/// A collective in one group. Every member of the group must list it. The collectives of one group
/// run in order.
struct Communicate {
  Collective collective = Collective::all_reduce;
  int group = 0;
  Bytes size;
  DataType type = DataType::float32;
  int root = 0;  ///< The root's position in the group, not its rank in the job.
  Algorithm algorithm = Algorithm::ring;
  /// How uneven an all-to-all is, where 0 is even (see Call::skew in collective.hpp).
  double skew = 0;
  /// If true, the rank continues at once, and waits for the collective at its next Wait or at the
  /// end of its list.
  bool async = false;
  bool operator==(const Communicate&) const = default;
};

/// Waits for every asynchronous collective that the rank has started.
struct Wait {
  bool operator==(const Wait&) const = default;
};

using Operation = std::variant<Compute, Communicate, Wait>;

struct Program {
  std::vector<std::vector<int>> groups;  ///< The ranks of each group, in ring order.
  /// The operations of each rank.
  std::vector<std::vector<Operation>> ranks;
  bool operator==(const Program&) const = default;
};

/// Returns the operation as a Call. Settings that an operation lacks, such as the seed and the
/// number of channels, come from `base`.
Call to_call(const Communicate& operation, Call base = {});

/// Returns the total size of the program's collectives, counting each once, not once for every
/// member of its group.
Bytes used_size(const Program& program);

/// Throws InputError unless the members of each group list the same collectives, and the ranks can
/// all reach the end of their lists.
void validate(const Program& program);

}  // namespace railyard::traffic
