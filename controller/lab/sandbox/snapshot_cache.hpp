// Snapshots on disk. A file holds the guest's memory with its holes, its state, and a checksum.
#pragma once

#include "controller/lab/sandbox/snapshot.hpp"
#include "controller/system/files.hpp"

namespace railyard {

/// Processes may share the folder: only whole entries appear, and one that is removed while in use
/// lives on for its users.
class SnapshotCache {
 public:
  SnapshotCache(fs::path folder, Bytes limit) : folder_(std::move(folder)), limit_(limit) {}

  /// A damaged entry is removed, with a warning.
  [[nodiscard]] std::optional<Snapshot> find(const std::string& key, const Machine& machine) const;
  /// Makes room by removing the entries that were used longest ago, and leaves `snapshot` on the
  /// new file. A cache that cannot take it is worth only a warning.
  void keep(const std::string& key, Snapshot& snapshot) const;
  void forget(const std::string& key) const;

 private:
  void shrink_to(Bytes size) const;

  fs::path folder_;
  Bytes limit_;
};

/// In the cache folder, and as large as RAILYARD_CACHE_LIMIT says.
SnapshotCache users_snapshots();

}  // namespace railyard
