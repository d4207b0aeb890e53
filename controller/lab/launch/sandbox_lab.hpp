// Starts a lab in the sandbox: from its boot, or from a snapshot of it converged.
#pragma once

#include "controller/lab/launch/site.hpp"
#include "controller/lab/sandbox/snapshot.hpp"

namespace railyard {

StartedLab boot_lab(const LabSource& source, const SiteOptions& options);

struct SavedLab {
  Snapshot snapshot;
  LabInfo info;
};

/// From the cache, or else booted and then kept there.
SavedLab saved_lab(const LabSource& source, const SiteOptions& options);
StartedLab resume_lab(const SavedLab& lab, const SiteOptions& options);

}  // namespace railyard
