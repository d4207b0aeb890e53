#include "common/errors.hpp"
#include "controller/lab/shaper.hpp"

namespace railyard {

std::unique_ptr<Shaper> make_asic_shaper(const Fabric& /*fabric*/, Nodes& /*nodes*/) {
  throw InputError("QoS profiles are not supported by this version; remove the fabric's qos key");
}

}  // namespace railyard
