#include <algorithm>

#include "common/text.hpp"
#include "controller/cli/commands.hpp"
#include "controller/lab/capture/recording.hpp"
#include "controller/lab/launch/standing_lab.hpp"
#include "controller/lessons/sitting.hpp"
#include "controller/lessons/transfer/comparison.hpp"

namespace railyard {
namespace {

struct TransferArguments {
  std::vector<std::string> methods;
  std::string size = "16KiB";
  std::string iterations = "1";
  std::string provoke = "none";
  std::string receive_delay;
  std::string initiator;
  std::string target;
  std::string output;
  std::string lab;
  bool packets = false;
  bool json = false;
};

TransferRequest transfer_request(const TransferArguments& options) {
  TransferRequest request{.plan = {.size = parse_option("--size", options.size, parse_bytes),
                                   .provocation = parse_option("--provoke", options.provoke,
                                                               traffic::parse_provocation)},
                          .iterations = parse_count("--iterations", options.iterations),
                          .initiator = options.initiator,
                          .target = options.target};
  for (const std::string& name : split(join(options.methods, ","), ',')) {
    request.plan.methods.push_back(traffic::parse_method(lower(name)));
  }
  if (!options.receive_delay.empty()) {
    if (request.plan.provocation != traffic::Provocation::late_receive) {
      throw InputError("--receive-delay needs --provoke late_receive");
    }
    request.plan.receive_delay = parse_option("--receive-delay", options.receive_delay, parse_time);
  }
  return request;
}

int transfer(const TransferArguments& options) {
  const TransferRequest request = transfer_request(options);
  StandingLab lab(options.lab);
  const TransferResult result = run_transfers(lab, visible_status(lab), request);
  if (options.output != "-") {
    print(options.json ? transfer_json(result, options.packets)
                       : (options.packets ? packet_lists(result) : "") + transfer_tables(result));
  }
  if (!options.output.empty()) {
    write_all(open_capture_file(options.output).get(), result.pcap);
  }
  const bool all_ran = std::ranges::all_of(
      result.methods, [](const MethodResult& row) { return row.outcome.has_value(); });
  return static_cast<int>(all_ran ? ExitCode::ok : ExitCode::fabric_at_fault);
}

}  // namespace

void add_transfer_command(CommandLine& line) {
  auto [command, options] = line.add(
      "transfer", "Move one buffer by stores, TCP and RDMA, and compare packets and effort",
      {"railyard transfer", "railyard transfer send write read --size 10000 --packets -o rdma.pcap",
       "railyard transfer --provoke no_receive",
       "railyard transfer write --provoke bad_rkey --packets"},
      transfer);
  command.option("methods", options.methods, "METHOD",
                 "store, load, tcp, send, write, write_imm or read (default: all that apply)");
  command.option("--size", options.size, "SIZE", "The buffer (default 16KiB)");
  command.option("--from", options.initiator, "GPU",
                 "The initiator, such as h1 or h1/r1 (default: the first)");
  command.option(
      "--to", options.target, "GPU",
      "The target (default: in the scale-up domain for store and load, else in another host)");
  command.option("--iterations", options.iterations, "N", "Transfers by each method (default 1)");
  command.option("--provoke", options.provoke, "MISTAKE", "no_receive, late_receive or bad_rkey");
  command.option("--receive-delay", options.receive_delay, "TIME",
                 "How late a late receive is, in lab time (default 300ms)");
  command.flag("--packets", options.packets, "List every packet");
  command.option("-o,--output", options.output, "FILE",
                 "Save the capture as a pcap file; - prints it in place of the tables");
  add_lab_option(command, options.lab);
  add_json_flag(command, options.json);
}

}  // namespace railyard
