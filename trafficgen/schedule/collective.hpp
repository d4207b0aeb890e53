// What a collective is asked to do, whatever the algorithm: its names, sizes and result.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/units.hpp"

namespace railyard::traffic {

/// `send` moves data from the first of two ranks to the second; only programs use it.
enum class Collective {
  all_reduce,
  all_to_all,
  all_gather,
  reduce_scatter,
  broadcast,
  reduce,
  send_recv,
  incast,
  send
};
enum class Algorithm { ring, tree, hierarchical };
enum class DataType { int8, uint8, int32, uint32, int64, uint64, half, float32, float64, bfloat16 };
enum class ReduceOp { sum, prod, max, min, avg };

using railyard::to_string;  // For units, which the overloads below would hide.

// Types and operations are spelt as in nccl-tests. The parsers throw InputError.
std::string to_string(Collective collective);
std::string to_string(Algorithm algorithm);
std::string to_string(DataType type);
std::string to_string(ReduceOp op);
Collective parse_collective(std::string_view name);
Algorithm parse_algorithm(std::string_view name);
DataType parse_data_type(std::string_view name);
ReduceOp parse_reduce_op(std::string_view name);
std::vector<DataType> all_data_types();
std::vector<ReduceOp> all_reduce_ops();

std::uint64_t element_bytes(DataType type);
bool reduces(Collective collective);
bool has_root(Collective collective);
/// Whether the size is the sum of one equal block for each rank.
bool has_blocks(Collective collective);
/// Whether input and output can be the same buffer.
bool works_in_place(Collective collective);
/// Bus bandwidth over algorithm bandwidth, as nccl-tests defines it.
double bus_factor(Collective collective, int ranks);

constexpr int max_channels = 256;

/// One call of a collective.
struct Call {
  Collective collective = Collective::all_reduce;
  Bytes size;  ///< As nccl-tests counts it: the larger of a rank's input and output.
  DataType type = DataType::float32;
  ReduceOp op = ReduceOp::sum;
  int root = 0;
  Algorithm algorithm = Algorithm::ring;
  double skew = 0;         ///< All-to-all: the k-th most popular rank gets a share of 1 / k^skew.
  std::uint64_t seed = 1;  ///< Decides which ranks are popular.
  int channels = 0;        ///< 0 for default_channels().
  bool pxn = true;
  bool in_place = false;
  bool operator==(const Call&) const = default;
};

/// Throws InputError if the call makes no sense for so many ranks.
void validate(const Call& call, int ranks);
/// Rounded down as nccl-tests does it: to whole elements, and blocks to 16 bytes.
Bytes used_size(const Call& call, int ranks);

/// Bytes of a buffer.
struct Range {
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  [[nodiscard]] std::uint64_t end() const { return offset + bytes; }
};

/// One of `parts` nearly equal parts, cut at multiples of 16 bytes so that no element is split.
Range part_of(Range whole, int parts, int index);
/// For each rank, the part of every input that all-to-all sends to it.
std::vector<Range> all_to_all_blocks(const Call& call, int ranks);

/// A part of a rank's output, and where its values come from.
struct Outcome {
  static constexpr int all_ranks = -1;
  Range range;
  int source = all_ranks;  ///< A copy of this rank's input, or the reduction of everyone's.
  std::uint64_t source_offset = 0;
};

// A block has the same offset in input and output, as it has in NCCL's in-place calls.

/// The part of a rank's input buffer that the collective reads.
Range input_range(const Call& call, int ranks, int rank);
/// What a rank's output buffer must hold afterwards. The rest of it may hold partial results.
std::vector<Outcome> outcomes(const Call& call, int ranks, int rank);
/// The size of a rank's output buffer; that of its input buffer is used_size().
Bytes output_size(const Call& call, int ranks, int rank);

}  // namespace railyard::traffic
