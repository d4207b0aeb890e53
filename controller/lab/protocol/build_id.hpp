// Messages between Railyard's programs are only their fields in order, so two builds that differ
// in one field would misread each other without noticing. Every message therefore carries the
// identity of the build that sent it.
#pragma once

#include <cstdint>

namespace railyard {

/// A hash of all source files of the programs. cmake/BuildId.cmake writes its definition.
std::uint64_t build_id();

}  // namespace railyard
