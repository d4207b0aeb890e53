// The keys of a fabric file, each declared once; see key.hpp. To add one, add a member to ClosSpec
// and a row to fabric_keys.cpp. The reader, the writer, sweeps and the schema follow from the row.
#pragma once

#include "controller/model/fabric/clos.hpp"
#include "controller/model/fabric/key.hpp"

namespace railyard {

const Keys<ClosSpec>& fabric_keys();
/// The keys of a platform file, which gives defaults for a fabric's hosts.
Keys<ClosSpec> platform_keys();
/// The names of the keys that only a fabric of three tiers may have.
Names third_tier_keys();

}  // namespace railyard
