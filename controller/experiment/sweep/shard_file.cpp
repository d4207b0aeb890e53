#include "controller/experiment/sweep/shard_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "controller/lab/protocol/fields.hpp"
#include "trafficgen/schedule/program_json.hpp"

namespace railyard {

// fields::transfer() finds these two by the types of their arguments.

template <typename Archive>
void transfer(Archive& archive, std::shared_ptr<const Script>& script) {
  auto kept = script ? std::optional(std::pair(script->kind, script->scale)) : std::nullopt;
  fields::transfer(archive, kept);
  if (Archive::reads && kept) {
    script = std::make_shared<Script>(Script{kept->first, kept->second});
  }
}

template <typename Archive>
void transfer(Archive& archive, std::shared_ptr<const LabSource>& lab) {
  auto fabric = lab ? std::optional(lab->fabric) : std::nullopt;
  fields::transfer(archive, fabric);
  if (Archive::reads && fabric) {
    lab = std::make_shared<LabSource>(LabSource{std::move(*fabric)});
  }
}

namespace {

constexpr std::string_view shard_mark = "railyard shard ";

/// It also outlines the types, so that the walk over all of them is not compiled a third time.
struct ShardReader {
  static constexpr bool reads = true;
  std::string_view bytes;
  /// If set, every count reads as 1 and every option as present, and the sizes are noted here.
  std::string* outline = nullptr;

  void copy(void* data, std::size_t size) {
    if (outline == nullptr) {
      fields::Reader reader{bytes};
      reader.copy(data, size);
      bytes = reader.bytes;
    } else {
      *outline += static_cast<char>(size);
      std::memset(data, 0, size);
      *static_cast<char*>(data) = 1;
    }
  }
};

/// Two builds of one release may differ in their fields, so the name covers those too.
std::string release_name() {
  std::string outline;
  ShardReader reader{" ", &outline};
  ShardRecord record;
  fields::transfer(reader, record);
  return fmt::format("{}+{:08x}", RAILYARD_VERSION, stable_hash(outline) >> 32U);
}

template <typename T>
std::string bytes_of(T value) {
  fields::Writer writer;
  fields::transfer(writer, value);
  return std::move(writer.bytes);
}

std::string checksum_of(std::string_view body) { return fmt::format("{:016x}", stable_hash(body)); }

}  // namespace

std::uint64_t fingerprint_of(const Sweep& sweep) {
  std::string sums = checksum_of(bytes_of(sweep.keys)) + sweep.each_link;
  std::set<const LabSource*> labs;
  for (const SweepPoint& point : sweep.points) {
    Scenario scenario = point.scenario;
    for (Workload& workload : scenario.workloads) {
      workload.warnings.clear();  // They name files by their paths.
      sums +=
          workload.script ? checksum_of(traffic::program_to_json(workload.script->program)) : "";
    }
    sums += checksum_of(bytes_of(point.values) + bytes_of(std::move(scenario)));
    if (labs.insert(point.lab.get()).second) {
      sums += checksum_of(bytes_of(point.lab->fabric) + bytes_of(point.lab->files));
    }
  }
  return stable_hash(sums);
}

std::string encode_shard(ShardRecord record) {
  for (SweepPoint& point : record.sweep.points) {
    if (!point.result) {
      point = {point.values};
    }
  }
  const std::string body = bytes_of(std::move(record));
  return fmt::format("{}{} {}\n", shard_mark, release_name(), checksum_of(body)) + body;
}

ShardRecord decode_shard(std::string_view bytes, const std::string& file) {
  constexpr std::size_t longest_heading = 100;
  const auto newline = bytes.substr(0, longest_heading).find('\n');
  if (!bytes.starts_with(shard_mark) || newline == std::string_view::npos) {
    fail_at({file}, fmt::format("this is not the {} of a shard; give the folder that `railyard "
                                "sweep --shard` wrote",
                                shard_file_name));
  }
  const Names heading = split(bytes.substr(shard_mark.size(), newline - shard_mark.size()), ' ');
  ShardReader reader{bytes.substr(newline + 1)};
  if (heading.size() != 2 || heading[1] != checksum_of(reader.bytes)) {
    fail_at(
        {file},
        "the file is damaged or cut short; copy it again as binary data, or run its shard again");
  }
  if (const std::string own = release_name(); heading[0] != own) {
    fail_at({file}, fmt::format("it was written by Railyard {}, and this is {}; run the shards and "
                                "the merge with one release",
                                in_quotes(heading[0]), in_quotes(own)));
  }
  ShardRecord record;
  fields::transfer(reader, record);
  return record;
}

}  // namespace railyard
