#include "controller/diagnose/qos_findings.hpp"

namespace railyard {

void examine_qos(const Evidence& /*evidence*/, Diagnosis& /*diagnosis*/) {}

}  // namespace railyard
