#include "controller/formats/qos_file.hpp"

namespace railyard {

QosProfile read_qos_profile(const Value& path, const std::filesystem::path& /*folder*/) {
  path.fail("QoS profiles are not supported by this version; remove the key");
}

std::optional<FabricQos> read_fabric_qos(const Table& table, const std::filesystem::path& folder) {
  const Value* path = table.find("qos");
  return path == nullptr ? std::nullopt : std::optional(FabricQos{read_qos_profile(*path, folder)});
}

}  // namespace railyard
