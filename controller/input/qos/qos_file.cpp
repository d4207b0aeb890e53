#include "controller/input/qos/qos_file.hpp"

#include "controller/input/document/file_path.hpp"
#include "controller/input/qos/toml.hpp"
#include "controller/input/qos/vendors.hpp"
#include "controller/model/qos/profile.hpp"

namespace railyard {
namespace {

constexpr Bytes largest_file = 16_MiB;

}  // namespace

qos::Device parse_qos_device(const std::string& text, const std::string& file) {
  const qos::Source source{file, text, qos::lines_of(text, file)};
  const qos::Vendor& vendor = qos::vendor_of(source);
  qos::Device device{.name = std::filesystem::path(file).filename(), .file = file};
  vendor.read(source, device);
  device.format = vendor.name;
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
