#include "controller/input/qos/qos_file.hpp"

#include "controller/input/document/file_path.hpp"
#include "controller/input/qos/kind.hpp"
#include "controller/input/qos/toml.hpp"
#include "controller/input/qos/vendors.hpp"
#include "controller/model/qos/profile.hpp"

namespace railyard {
namespace {

constexpr Bytes largest_file = 16_MiB;

}  // namespace

qos::Device parse_qos_device(const std::string& text, const std::string& file) {
  using qos::FileKind;
  const auto lines = qos::lines_of(text, file);
  qos::Device device{.name = std::filesystem::path(file).filename(), .file = file};
  switch (qos::kind_of(lines, file)) {
    case FileKind::profile:
      device = qos::device_of(parse_qos_toml(text, file));
      device.file = file;
      break;
    case FileKind::sonic:
      device.format = "SONiC";
      qos::read_sonic(text, device);
      break;
    case FileKind::nvue_yaml:
      device.format = "Cumulus NVUE";
      qos::read_nvue(qos::nvue_settings(parse_yaml(text, file)), device);
      break;
    case FileKind::nvue_commands:
      device.format = "Cumulus NVUE";
      qos::read_nvue(qos::nvue_commands(lines), device);
      break;
    case FileKind::eos:
      device.format = "Arista EOS";
      qos::read_eos(lines, device);
      break;
    case FileKind::nxos:
      device.format = "Cisco NX-OS";
      qos::read_nxos(lines, device);
      break;
    case FileKind::mlnx_qos:
      device.format = "mlnx_qos";
      qos::read_mlnx_qos(lines, device);
      break;
  }
  return device;
}

qos::Device read_qos_device(const std::filesystem::path& file) {
  return parse_qos_device(read_text(file, largest_file), file);
}

QosProfile read_qos_profile(const Value& path, const std::filesystem::path& folder) {
  const auto file = read_path(path, folder);
  const std::string text = read_text(file, largest_file);
  const qos::Device device = parse_qos_device(text, file);
  if (device.role == qos::Role::profile) {
    return parse_qos_toml(text, file);  // A device does not keep DCQCN's parameters.
  }
  if (!device.classifies) {
    path.fail(in_quotes(path.text) +
              " has no map from DSCP to a traffic class, so it does not say where RoCE goes; give "
              "the switch's whole config_db.json");
  }
  return qos::profile_of(device);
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
