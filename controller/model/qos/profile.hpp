// Between what a file says of a device, and the profile that a lab's ports run.
#pragma once

#include "controller/model/qos/device.hpp"

namespace railyard::qos {

Device device_of(const QosProfile& profile);

/// Of the device's largest group of RoCE ports. What a vendor leaves to its silicon is filled in.
QosProfile profile_of(const Device& device);

}  // namespace railyard::qos
