// The guest is made from Debian 13's packages, whatever distribution runs Railyard. Railyard names
// no server of its own to get them from. These functions find one that this machine already knows.
#pragma once

#include <string>
#include <string_view>

#include "common/text.hpp"

namespace railyard {

/// Returns the addresses of the Debian mirrors to try, best first. That is RAILYARD_MIRROR alone if
/// it is set, or else Debian's among the machine's apt sources, or else the default of debootstrap
/// or mmdebstrap. Throws InputError if RAILYARD_MIRROR is not an address.
Names debian_mirrors();

/// Returns the sources that may be Debian's archive, from what `apt-get indextargets` prints with
/// and without `--no-release-info`. Only a source whose lists apt has fetched is `described`, and
/// says who made it. Any other is judged by its suite's name, so it may prove to be someone else's.
Names mirrors_in_sources(std::string_view described, std::string_view listed);

/// Returns Debian's default mirror from the text of debootstrap or mmdebstrap, or "".
std::string default_mirror_in(std::string_view script);

}  // namespace railyard
