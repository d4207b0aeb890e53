// A snapshot is the saved state of the QEMU guest in which an emulated network runs. This class
// keeps snapshots on disk, so that a later run of the same network need not boot the guest again.
// Each entry is one sparse file, which holds the guest's memory, a checksum, and the state of the
// processor and devices. The cache has a size limit.
#pragma once

#include "controller/lab/sandbox/snapshot.hpp"
#include "controller/system/files.hpp"

namespace railyard {

/// Several processes may share the folder. An entry appears only once it is complete, and one that
/// is removed while in use stays valid for those who have it open.
class SnapshotCache {
 public:
  SnapshotCache(fs::path folder, Bytes limit) : folder_(std::move(folder)), limit_(limit) {}

  /// Returns the snapshot under `key`, if there is one. A damaged entry is removed, with a warning.
  [[nodiscard]] std::optional<Snapshot> find(const std::string& key, const Machine& machine) const;
  /// Stores the snapshot, and makes room by removing the least recently used entries.
  /// `snapshot.memory` then refers to the new file. If storing fails, it only shows a warning.
  void keep(const std::string& key, Snapshot& snapshot) const;
  void forget(const std::string& key) const;

 private:
  void shrink_to(Bytes size) const;

  fs::path folder_;
  Bytes limit_;
};

/// Returns a copy of the snapshot in memory, which a guest may change.
Snapshot copy_of(const Snapshot& snapshot);

/// Returns the cache in the user's cache folder, with the size limit from the environment variable
/// RAILYARD_CACHE_LIMIT.
SnapshotCache users_snapshots();

}  // namespace railyard
