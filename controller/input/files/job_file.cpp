#include "controller/input/files/job_file.hpp"

#include <algorithm>

#include "controller/input/files/key_reader.hpp"
#include "controller/model/fabric/clos.hpp"
#include "controller/model/scenario/workload_keys.hpp"

namespace railyard {
namespace {

constexpr int max_count = 4096;
constexpr int max_width = 1 << 24;
constexpr double max_buckets_in_all = 200'000;

void require_divisor(const Table& table, const char* part_key, int part, const char* whole_key,
                     int whole) {
  if (whole % part != 0) {
    fail_at(table.place_of(part_key), "{} = {} does not divide {} = {}; change one of them",
            part_key, part, whole_key, whole);
  }
}

void read_model(const Table& table, JobSpec& job) {
  job.layers = table.at("layers").as_int(1, max_count);
  job.hidden = table.at("hidden").as_int(1, max_width);
  job.ffn_hidden = 4 * job.hidden;
  table.read_int("ffn_hidden", job.ffn_hidden, 1, max_width);
  table.read_bool("gated", job.gated);
  job.heads = job.kv_heads = table.at("heads").as_int(1, max_count);
  table.read_int("kv_heads", job.kv_heads, 1, job.heads);
  require_divisor(table, "kv_heads", job.kv_heads, "heads", job.heads);
  table.read_int("experts", job.experts, 1, max_count);
  if (job.experts == 1) {
    table.forbid({"top_k"}, "is for a mixture of experts; set experts, or remove it");
  }
  table.read_int("top_k", job.top_k, 1, job.experts);
  if (const Value* type = table.find("type")) {
    job.type = static_cast<traffic::DataType>(
        read_like<std::int64_t>(*type, key_named(workload_keys(), "type")));
  }
}

void read_degrees(const Table& table, JobSpec& job) {
  table.read_int("tp", job.tp, 1, max_gpus);
  table.read_int("pp", job.pp, 1, max_gpus);
  table.read_int("dp", job.dp, 1, max_gpus);
  table.read_int("ep", job.ep, 1, max_gpus);
  if (job.kind == JobKind::kv_transfer && job.pp > 1) {
    table.at("pp").fail("a KV transfer has no pipeline; remove pp, and use tp and dp");
  }
  require_divisor(table, "tp", job.tp, "heads", job.heads);
  require_divisor(table, "pp", job.pp, "layers", job.layers);
  require_divisor(table, "ep", job.ep, "experts", job.experts);
  require_divisor(table, "ep", job.ep, "dp", job.dp);
  if (static_cast<double>(job.tp) * job.pp * job.dp > max_gpus || ranks_of(job) < 2) {
    fail_at(table.place_of("dp"),
            "tp {} x pp {} x dp {} must make from 2 to {} ranks; change one of them", job.tp,
            job.pp, job.dp, max_gpus);
  }
  if (job.ep == 1) {
    table.forbid({"skew"}, "is for tokens that travel to their experts; set ep, or remove it");
  } else if (const Value* skew = table.find("skew")) {
    job.skew = read_like<double>(*skew, key_named(workload_keys(), "skew"));
  }
}

}  // namespace

JobSpec read_job_file(const std::filesystem::path& file, JobUse use) {
  const Value document = read_toml(file);
  const Table table(document, "a job");
  check_format(table);
  table.allow({"format",   "kind",        "layers",        "hidden",  "ffn_hidden", "gated",
               "heads",    "kv_heads",    "experts",       "top_k",   "skew",       "type",
               "sequence", "micro_batch", "micro_batches", "tp",      "pp",         "dp",
               "ep",       "tflops",      "overlap",       "buckets", "scale"});
  JobSpec job;
  if (const Value* kind = table.find("kind")) {
    job.kind = static_cast<JobKind>(kind->as_choice({"training", "kv_transfer"}, "kind of job"));
  }
  read_model(table, job);
  read_degrees(table, job);
  job.sequence = table.at("sequence").as_int(1, max_width);
  table.read_int("micro_batch", job.micro_batch, 1, max_count);
  table.read_int("micro_batches", job.micro_batches, 1, max_count);
  job.tflops = table.at("tflops").as_number(0.001, 1e6);
  table.read_bool("overlap", job.overlap);
  table.read_int("buckets", job.buckets, 1, max_count);
  if (use == JobUse::workload || table.find("scale") != nullptr) {
    job.scale = read_like<double>(table.at("scale"), key_named(workload_keys(), "scale"));
  }
  const int ranks = use == JobUse::workload ? ranks_of(job) : job.pp;
  const int buckets = std::min(job.buckets, job.layers / job.pp);
  if (static_cast<double>(ranks) * job.micro_batches * buckets > max_buckets_in_all) {
    fail_at(table.place_of("micro_batches"),
            "{} ranks x {} micro-batches x {} buckets is more than {}; lower "
            "micro_batches or buckets",
            ranks, job.micro_batches, buckets, max_buckets_in_all);
  }
  return job;
}

}  // namespace railyard
