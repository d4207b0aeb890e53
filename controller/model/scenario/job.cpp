#include "controller/model/scenario/job.hpp"

#include <algorithm>
#include <array>

#include "controller/model/scenario/program_builder.hpp"

namespace railyard {
namespace {

using traffic::Collective;

/// The purposes of a job's traffic. Each has its own communicators, even between the same ranks.
enum Stream { tensor, expert, gradients, expert_gradients, pipeline };

/// One layer at full scale, on one GPU, for one micro-batch.
struct Layer {
  Seconds forward{};
  double activation_bytes = 0;
  double routed_bytes = 0;
  double shared_weight_bytes = 0;
  double expert_weight_bytes = 0;
  double kv_bytes = 0;
};

Layer layer_of(const JobSpec& job) {
  const auto element = static_cast<double>(element_bytes(job.type));
  const double hidden = job.hidden;
  const double tokens = static_cast<double>(job.sequence) * job.micro_batch;
  const double kv_width = hidden * job.kv_heads / job.heads;
  const double attention = 2 * hidden * (hidden + kv_width);
  const double feed_forward = (job.gated ? 3 : 2) * hidden * job.ffn_hidden;
  // A token costs two operations for each weight that it meets. Attention adds four for each
  // position and hidden unit: two for the scores, and two for the weighted sum.
  const double flop =
      tokens * (2 * (attention + job.top_k * feed_forward) + 4 * hidden * job.sequence);
  const double held = feed_forward * job.experts / job.ep;
  return {.forward = Seconds{flop / job.tp / (job.tflops * 1e12)},
          .activation_bytes = tokens * hidden * element,
          .routed_bytes = tokens * job.top_k * hidden * element / job.tp,
          .shared_weight_bytes = (attention + (job.ep == 1 ? held : 0)) * element / job.tp,
          .expert_weight_bytes = (job.ep == 1 ? 0 : held) * element / job.tp,
          .kv_bytes = 2 * tokens * kv_width * element / std::min(job.tp, job.kv_heads)};
}

std::vector<int> bucket_sizes(const JobSpec& job) {
  const int layers = job.layers / job.pp;
  std::vector<int> sizes(std::min(job.buckets, layers));
  for (int layer = 0; layer < layers; ++layer) {
    ++sizes[layer % sizes.size()];
  }
  return sizes;
}

/// Writes one rank's list of operations.
class RankLayout {
 public:
  RankLayout(const JobSpec& job, int rank, ProgramBuilder& builder)
      : job_(job),
        layer_(layer_of(job)),
        buckets_(bucket_sizes(job)),
        rank_(rank),
        stage_width_(job.tp * job.dp),
        stage_(rank / stage_width_),
        builder_(builder) {}

  /// Follows the 1F1B pipeline schedule. A stage first runs one forward pass for each stage after
  /// it, and then alternates between forward and backward passes.
  void train() {
    const int lead = job_.pp - 1 - stage_;
    for (int turn = 0; turn < job_.micro_batches + lead; ++turn) {
      if (turn < job_.micro_batches) {
        forward();
      }
      if (turn >= lead) {
        backward(job_.overlap && turn == job_.micro_batches + lead - 1);
      }
    }
    if (!job_.overlap) {
      std::ranges::for_each(buckets_, [this](int layers) { reduce_gradients(layers); });
    }
  }

  void transfer_kv() {
    const bool prefills = stage_ == 0;
    const int source = rank_ % stage_width_;
    const auto send_cache = [&](int layers) {
      send(source, source + stage_width_, layers * layer_.kv_bytes, job_.overlap);
    };
    for (int batch = 0; batch < job_.micro_batches; ++batch) {
      for (const int layers : buckets_) {
        if (prefills) {
          run_layers(layers, 1);
        }
        if (job_.overlap) {
          send_cache(layers);
        }
      }
      if (!job_.overlap) {
        send_cache(job_.layers);
      }
    }
  }

 private:
  /// Returns this rank's group, which has `count` ranks that are `stride` apart.
  [[nodiscard]] std::vector<int> group(int stride, int count) const {
    std::vector<int> members(count);
    for (int index = 0; index < count; ++index) {
      members[index] = rank_ + (index - rank_ / stride % count) * stride;
    }
    return members;
  }

  void call(const std::vector<int>& members, Stream stream, traffic::Communicate operation,
            double bytes) {
    operation.type = job_.type;
    builder_.communicate(rank_, members, stream, operation, bytes);
  }

  void send(int from, int to, double bytes, bool async) {
    call({from, to}, pipeline, {.collective = Collective::send, .async = async}, bytes);
  }

  /// Passes activations or their gradients between neighbouring stages. Each tensor-parallel rank
  /// carries its own part.
  void hand_over(int from_stage, int to_stage) {
    if (std::min(from_stage, to_stage) >= 0 && std::max(from_stage, to_stage) < job_.pp) {
      const int place = rank_ % stage_width_;
      send(from_stage * stage_width_ + place, to_stage * stage_width_ + place,
           layer_.activation_bytes / job_.tp, from_stage == stage_);
    }
  }

  /// Runs layers forward (`work` is 1) or backward (`work` is 2). Either way, a layer has two
  /// all-reduces, and an all-to-all to its experts and another one back.
  void run_layers(int layers, double work) {
    builder_.compute(rank_, layer_.forward * layers * work);
    call(group(1, job_.tp), tensor, {Collective::all_reduce}, 2 * layer_.activation_bytes * layers);
    for (int leg = 0; leg < 2; ++leg) {
      call(group(job_.tp, job_.ep), expert,
           {.collective = Collective::all_to_all, .skew = job_.skew}, layer_.routed_bytes * layers);
    }
  }

  void forward() {
    hand_over(stage_ - 1, stage_);
    for (const int layers : buckets_) {
      run_layers(layers, 1);
    }
    hand_over(stage_, stage_ + 1);
  }

  void backward(bool with_gradients) {
    hand_over(stage_ + 1, stage_);
    for (const int layers : buckets_) {
      run_layers(layers, 2);
      if (with_gradients) {
        reduce_gradients(layers);
      }
    }
    hand_over(stage_, stage_ - 1);
  }

  void reduce_gradients(int layers) {
    const traffic::Communicate all_reduce{.async = job_.overlap};
    call(group(job_.tp, job_.dp), gradients, all_reduce, layer_.shared_weight_bytes * layers);
    if (job_.ep > 1) {
      call(group(job_.tp * job_.ep, job_.dp / job_.ep), expert_gradients, all_reduce,
           layer_.expert_weight_bytes * layers);
    }
  }

  const JobSpec& job_;
  Layer layer_;
  std::vector<int> buckets_;  ///< The number of layers in each bucket.
  int rank_;
  int stage_width_;
  int stage_;  ///< In a KV transfer, 0 prefills and 1 decodes.
  ProgramBuilder& builder_;
};

ProgramBuilder lay_out_every(int stride, const JobSpec& job) {
  ProgramBuilder builder(ranks_of(job), job.scale);
  for (int rank = 0; rank < ranks_of(job); rank += stride) {
    RankLayout layout(job, rank, builder);
    if (job.kind == JobKind::training) {
      layout.train();
    } else {
      layout.transfer_kv();
    }
  }
  return builder;
}

}  // namespace

int ranks_of(const JobSpec& job) {
  return job.tp * job.dp * (job.kind == JobKind::kv_transfer ? 2 : job.pp);
}

traffic::Program lay_out(const JobSpec& job) { return lay_out_every(1, job).program(); }

StageLayout lay_out_stages(const JobSpec& job) {
  const std::array names{"tensor", "experts", "gradients", "expert gradients",
                         job.kind == JobKind::training ? "pipeline" : "KV cache"};
  const ProgramBuilder builder = lay_out_every(job.tp * job.dp, job);
  StageLayout layout{builder.program()};
  for (const int stream : builder.streams()) {
    layout.purposes.emplace_back(names.at(stream));
  }
  return layout;
}

}  // namespace railyard
