// Reads what a lab is made from: a fabric file, which is rendered, or a user's containerlab file.
#pragma once

#include <filesystem>
#include <functional>

#include "controller/input/document/file_path.hpp"
#include "controller/model/fabric/lab_source.hpp"

namespace railyard {

struct Value;

struct LabOptions {
  std::vector<std::string> hosts;  ///< Only for a containerlab file, as are the next two.
  std::optional<BitRate> port_rate;
  std::optional<Bytes> buffer;
  std::optional<std::filesystem::path> frr_configs;
  std::optional<double> dilation;  ///< Only for a containerlab file.
  std::string hosts_place;         ///< Where `hosts` was written, for messages.
  std::optional<FabricQos> qos;    ///< Only for a containerlab file.
  /// No lab will run: a fabric of any size is read, and only LabSource::fabric is filled in.
  bool on_paper = false;
  std::function<void(Value& document)> edit_fabric;
};

/// Reads a fabric file and renders it, or reads a user's containerlab file. Throws InputError.
LabSource load_lab(const std::filesystem::path& file, const LabOptions& options);

}  // namespace railyard
