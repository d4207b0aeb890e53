#include "controller/formats/qos_file.hpp"

#include "controller/formats/qos_toml.hpp"
#include "controller/formats/scenario_tables.hpp"

namespace railyard {

QosProfile read_qos_profile(const Value& path, const std::filesystem::path& folder) {
  const auto file = read_path(path, folder);
  return parse_qos_toml(read_text(file, 16_MiB), file);
}

std::optional<FabricQos> read_fabric_qos(const Table& table, const std::filesystem::path& folder) {
  const Value* path = table.find("qos");
  if (path == nullptr) {
    table.forbid({"node_qos"}, "names the nodes that differ from \"qos\"; add qos = \"FILE\"");
    return std::nullopt;
  }
  FabricQos qos{.common = read_qos_profile(*path, folder)};
  if (const Value* nodes = table.find("node_qos")) {
    const Table files(*nodes, "[node_qos]");
    for (const Value& entry : files.entries()) {
      qos.nodes[entry.key] = read_qos_profile(entry, folder);
    }
  }
  return qos;
}

}  // namespace railyard
