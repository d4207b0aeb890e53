#include <algorithm>

#include "common/lists.hpp"
#include "controller/cli/commands.hpp"
#include "controller/input/qos/qos_file.hpp"
#include "controller/input/qos/vendors.hpp"
#include "controller/report/text/qos_report.hpp"

namespace railyard {
namespace {

struct QosArguments : Subcommand {
  OptionList files{this, "files", "FILE", qos::known_formats(), required};
  Option dscp{this, "--dscp", "N", "RoCE's DSCP (default: the NIC's, or 26)"};
  Option cnp_dscp{this, "--cnp-dscp", "N", "The CNPs' DSCP (default: the NIC's, or 48)"};
  Option rate{this, "--rate", "RATE", "The port rate to check headroom for"};
  Option cable{this, "--cable", "METRES", "The cable length to check headroom for"};
  JsonFlag json{this};
};

qos::Given read_given(const QosArguments& options) {
  qos::Given given;
  options.dscp.read_int(given.roce_dscp, 0, qos::dscp_count - 1);
  options.cnp_dscp.read_int(given.cnp_dscp, 0, qos::dscp_count - 1);
  if (options.rate) {
    given.rate = options.rate.as_rate();
  }
  if (options.cable) {
    given.cable_metres = without_suffix(options.cable, "m").as_number(0, 100'000);
  }
  return given;
}

/// Reads the devices of each file. Switches' files often share a name, such as config_db.json, so
/// devices whose names clash are named by their paths instead.
std::vector<qos::Device> read_devices(const std::vector<std::string>& files) {
  std::vector<qos::Device> devices;
  for (const auto& file : files) {
    append(devices, read_qos_devices(input_path(file)));
  }
  const Names names = transformed(devices, &qos::Device::name);
  for (qos::Device& device : devices) {
    if (std::ranges::count(names, device.name) > 1) {
      device.name.insert(0, std::filesystem::path(device.file).remove_filename());
    }
  }
  return devices;
}

int check_qos(const QosArguments& options) {
  const qos::Given given = read_given(options);
  const auto devices = read_devices(options.files);
  const qos::Review review = qos::review(devices, given);
  print(options.json ? review_json(devices, review) : review_text(devices, review));
  return review.findings.empty() ? 0 : 1;
}

}  // namespace

void add_qos_command(CommandLine& line) {
  line.add("qos", "Read switch and NIC QoS files, and check them against each other",
           {"railyard qos config_db.json mlnx_qos.txt",
            "railyard qos leaf.cfg spine.cfg --dscp 24 --rate 400G --cable 100m"},
           check_qos);
}

}  // namespace railyard
