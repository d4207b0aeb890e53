// A transformer's training step, or its prefill and KV-cache transfer, as compute and collectives.
#pragma once

#include "trafficgen/schedule/program.hpp"

namespace railyard {

enum class JobKind { training, kv_transfer };

struct JobSpec {
  JobKind kind = JobKind::training;
  int layers = 0;
  int hidden = 0;
  int ffn_hidden = 0;  ///< Of each expert, where there are several.
  bool gated = false;  ///< The feed-forward block has three matrices, not two.
  int heads = 1;
  int kv_heads = 1;
  int experts = 1;
  int top_k = 1;
  double skew = 0;
  traffic::DataType type = traffic::DataType::bfloat16;

  int sequence = 0;
  int micro_batch = 1;  ///< Sequences.
  int micro_batches = 1;

  int tp = 1;
  int pp = 1;
  int dp = 1;
  int ep = 1;  ///< Consecutive data-parallel replicas that share out the experts.

  double tflops = 0;  ///< What one GPU sustains.
  bool overlap = true;
  /// A stage's layers are replayed in this many groups, since one layer's messages, scaled down,
  /// would be too small to fill packets. Each is also one bucket of gradients or of KV cache.
  int buckets = 4;
  double scale = 1;
};

/// A KV transfer has a decode rank for each prefill rank.
int ranks_of(const JobSpec& job);

/// Ranks count through tensor parallelism first, then data, then pipeline, as Megatron-LM's do.
traffic::Program lay_out(const JobSpec& job);

struct StageLayout {
  traffic::Program program;
  std::vector<std::string> purposes;  ///< Of each group, such as "tensor" or "gradients".
};

/// The ranks of a stage all do alike, so this lists the operations of only the first of each.
StageLayout lay_out_stages(const JobSpec& job);

}  // namespace railyard
