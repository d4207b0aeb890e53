// Puts the FRR configurations that a user's automation produced in place of a lab's own.
#pragma once

#include <filesystem>

#include "controller/model/fabric/lab_source.hpp"

namespace railyard {

/// `folder` holds NODE.conf, or NODE/frr.conf and NODE/daemons.
void replace_frr_configs(LabSource& lab, const std::filesystem::path& folder);

}  // namespace railyard
