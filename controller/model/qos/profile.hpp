// A vendor's file describes a Device in more detail than a lab's ports can run, which is a
// QosProfile. These functions convert each into the other.
#pragma once

#include "controller/model/qos/device.hpp"

namespace railyard::qos {

Device device_of(const QosProfile& profile);

/// Of the device's largest group of RoCE ports. What a vendor leaves to its silicon is filled in.
QosProfile profile_of(const Device& device);

}  // namespace railyard::qos
