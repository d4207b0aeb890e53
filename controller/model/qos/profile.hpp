// Railyard has two descriptions of QoS settings. A Device holds everything that a vendor's file
// says, port by port. A QosProfile is the simpler form that the emulated switch ports can run, with
// one set of settings for a whole node. These functions convert each into the other.
#pragma once

#include "controller/model/qos/device.hpp"

namespace railyard::qos {

Device device_of(const QosProfile& profile);

/// A Device groups the ports that are configured alike. This returns the profile of the largest
/// group that carries RoCE. Values that the file leaves to the switch, such as the size of its
/// buffer, are filled in with assumed ones, which the profile lists.
QosProfile profile_of(const Device& device);

}  // namespace railyard::qos
