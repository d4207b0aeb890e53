// Runs a sweep's points, a lab at a time.
#pragma once

#include <functional>

#include "controller/lab/launch/site.hpp"
#include "controller/experiment/sweep/shard.hpp"

namespace railyard {

/// The points that one lab serves.
struct Batch {
  const LabSource* source = nullptr;
  SiteOptions site;
  std::vector<Portion> portions;
};

/// Groups the shard's points by their lab. `site_for` says where and how each lab is to run.
std::vector<Batch> batches_of(const Sweep& sweep, Shard shard, const std::function<SiteOptions(const LabSource&)>& site_for);
/// Saves the sweep in `folder` after each case.
void run_batches(const std::vector<Batch>& batches, const std::filesystem::path& folder,
                 Sweep& sweep);
/// The same in the shard's own folder, with the file that `merge` reads.
void run_shard(const std::vector<Batch>& batches, Shard shard, const std::filesystem::path& parent,
               Sweep& sweep);

}  // namespace railyard
