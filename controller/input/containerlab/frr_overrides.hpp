// Users often generate the configurations of their switches' routing suite, FRR, with their own
// automation, and want to test those. This puts such files in place of the ones that an emulated
// fabric would otherwise start with.
#pragma once

#include <filesystem>

#include "controller/model/fabric/lab_source.hpp"

namespace railyard {

/// `folder` holds NODE.conf, or NODE/frr.conf and NODE/daemons, for each node to change. Throws
/// InputError if the folder is empty, or if a file matches no node that runs FRR.
void replace_frr_configs(LabSource& lab, const std::filesystem::path& folder);

}  // namespace railyard
