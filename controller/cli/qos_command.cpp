#include <algorithm>

#include "controller/cli/commands.hpp"
#include "controller/input/qos/qos_file.hpp"
#include "controller/report/text/qos_report.hpp"

namespace railyard {
namespace {

struct QosArguments {
  std::vector<std::string> files;
  std::string dscp;
  std::string cnp_dscp;
  std::string rate;
  std::string cable;
  bool json = false;
};

Value option_value(const std::string& name, const std::string& text) {
  return {.type = Value::Type::word, .place = {name}, .text = text, .key = name};
}

qos::Given read_given(const QosArguments& options) {
  qos::Given given;
  if (!options.dscp.empty()) {
    given.roce_dscp = option_value("--dscp", options.dscp).as_int(0, qos::dscp_count - 1);
  }
  if (!options.cnp_dscp.empty()) {
    given.cnp_dscp = option_value("--cnp-dscp", options.cnp_dscp).as_int(0, qos::dscp_count - 1);
  }
  if (!options.rate.empty()) {
    given.rate = option_value("--rate", options.rate).as_rate();
  }
  if (const std::string& cable = options.cable; !cable.empty()) {
    const std::string metres = cable.substr(0, cable.size() - (cable.ends_with('m') ? 1 : 0));
    given.cable_metres = option_value("--cable", metres).as_number(0, 100'000);
  }
  return given;
}

/// Switches' files often share a name, such as config_db.json, and then go by their paths.
std::vector<qos::Device> read_devices(const std::vector<std::string>& files) {
  std::vector<qos::Device> devices;
  Names names;
  for (const auto& file : files) {
    devices.push_back(read_qos_device(file == "-" ? "/dev/stdin" : file));
    names.push_back(devices.back().name);
  }
  for (qos::Device& device : devices) {
    if (std::ranges::count(names, device.name) > 1) {
      device.name = device.file;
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
  auto [command, options] =
      line.add("qos", "Read switch and NIC QoS files, and check them against each other",
               {"railyard qos config_db.json mlnx_qos.txt",
                "railyard qos leaf.cfg spine.cfg --dscp 24 --rate 400G --cable 100m"},
               check_qos);
  command
      .option("files", options.files, "FILE",
              "SONiC, NVUE, EOS or NX-OS configuration, mlnx_qos output, or a profile")
      .required();
  command.option("--dscp", options.dscp, "N", "RoCE's DSCP (default: the NIC's, or 26)");
  command.option("--cnp-dscp", options.cnp_dscp, "N", "The CNPs' DSCP (default: the NIC's, or 48)");
  command.option("--rate", options.rate, "RATE", "The port rate to check headroom for");
  command.option("--cable", options.cable, "METRES", "The cable length to check headroom for");
  add_json_flag(command, options.json);
}

}  // namespace railyard
