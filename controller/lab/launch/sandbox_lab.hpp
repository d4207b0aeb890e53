// Starts a lab (an emulated network) inside the sandbox, which is a QEMU guest. Booting the guest
// and waiting for routing to converge is slow. So a converged lab can be saved as a snapshot, which
// is cached on disk, and from which later guests resume.
#pragma once

#include "controller/lab/launch/site.hpp"
#include "controller/lab/sandbox/snapshot.hpp"

namespace railyard {

/// Boots a new guest and starts the lab in it, without any snapshot.
StartedLab boot_lab(const LabSource& source, const SiteOptions& options);

struct SavedLab {
  Snapshot snapshot;
  LabInfo info;
};

/// Returns the lab's snapshot from the cache. If the cache has none, or a guest cannot resume from
/// it, this boots the lab and saves one.
SavedLab saved_lab(const LabSource& source, const SiteOptions& options);
StartedLab resume_lab(const SavedLab& lab, const SiteOptions& options);

}  // namespace railyard
