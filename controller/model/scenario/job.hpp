// Users want to know what a fault does to a whole model, and not only to one collective. A job
// describes a transformer and how it is spread over GPUs. This turns it into a program, which lists
// each rank's compute times and collectives. The program is one training step, or an inference
// prefill with the transfer of its KV cache to the GPUs that decode.
#pragma once

#include "trafficgen/schedule/program.hpp"

namespace railyard {

enum class JobKind { training, kv_transfer };

struct JobSpec {
  JobKind kind = JobKind::training;
  int layers = 0;
  int hidden = 0;
  /// The width of the feed-forward block, or of each expert if there are several.
  int ffn_hidden = 0;
  bool gated = false;  ///< The feed-forward block has three matrices, not two.
  int heads = 1;
  int kv_heads = 1;
  int experts = 1;
  /// The number of experts to which each token is sent.
  int top_k = 1;
  /// How unevenly tokens are spread over the experts; 0 means evenly.
  double skew = 0;
  traffic::DataType type = traffic::DataType::bfloat16;

  int sequence = 0;
  int micro_batch = 1;  ///< The number of sequences in a micro-batch.
  int micro_batches = 1;

  /// `tp`, `pp` and `dp` are the degrees of tensor, pipeline and data parallelism.
  int tp = 1;
  int pp = 1;
  int dp = 1;
  /// The degree of expert parallelism: this many consecutive data-parallel replicas of the model
  /// divide the experts among them.
  int ep = 1;

  double tflops = 0;  ///< The TFLOP/s that one GPU sustains.
  /// Whether gradients or the KV cache are sent while compute goes on.
  bool overlap = true;
  /// The layers of a pipeline stage are merged into this many groups, each of which communicates as
  /// one large layer would. Otherwise the messages, once divided by `scale`, would be too small to
  /// fill packets. A group's gradients, or its part of the KV cache, are also sent together as one
  /// bucket.
  int buckets = 4;
  /// Sizes and compute times are divided by this, so that the job fits in an emulation.
  double scale = 1;
};

/// Returns the number of ranks. A KV transfer has a decode rank for each prefill rank.
int ranks_of(const JobSpec& job);

/// Returns every rank's operations. As in Megatron-LM, ranks are numbered by tensor parallelism
/// first, then by data parallelism, and then by pipeline stage.
traffic::Program lay_out(const JobSpec& job);

struct StageLayout {
  traffic::Program program;
  /// What each of the program's groups of ranks is for, such as "tensor" or "gradients".
  std::vector<std::string> purposes;
};

/// Works like lay_out(), but lists the operations of only the first rank of each pipeline stage,
/// because the stage's other ranks do the same operations.
StageLayout lay_out_stages(const JobSpec& job);

}  // namespace railyard
