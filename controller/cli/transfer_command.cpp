#include <algorithm>

#include "controller/cli/commands.hpp"
#include "controller/lab/launch/standing_lab.hpp"
#include "controller/lessons/lesson_attempt.hpp"
#include "controller/lessons/transfer/transfer_report.hpp"
#include "controller/system/output_files.hpp"

namespace railyard {
namespace {

struct TransferArguments : Subcommand {
  OptionList methods{this, "methods", "METHOD",
                     "store, load, tcp, send, write, write_imm or read (default: all that apply)"};
  Option size{this, "--size", "SIZE", "The buffer (default 16KiB)", preset("16KiB")};
  Option initiator{this, "--from", "GPU",
                   "The initiator, such as h1 or h1/r1 (default: the first)"};
  Option target{
      this, "--to", "GPU",
      "The target (default: in the scale-up domain for store and load, else in another host)"};
  Option iterations{this, "--iterations", "N", "Transfers by each method (default 1)", preset("1")};
  Option provoke{this, "--provoke", "MISTAKE", "no_receive, late_receive or bad_rkey",
                 preset("none")};
  Option receive_delay{this, "--receive-delay", "TIME",
                       "How late a late receive is, in lab time (default 300ms)"};
  Flag packets{this, "--packets", "List every packet"};
  Option output{this, "-o,--output", "FILE",
                "Save the capture as a pcap file; - prints it in place of the tables"};
  LabOption lab{this};
  JsonFlag json{this};
};

TransferRequest transfer_request(const TransferArguments& options) {
  TransferRequest request{
      .plan = {.size = options.size.parse(parse_bytes),
               .provocation = options.provoke.parse(traffic::parse_provocation)},
      .iterations = options.iterations.parse(parse_count),
      .initiator = options.initiator.text,
      .target = options.target.text};
  for (const std::string& name : split(join(options.methods, ","), ',')) {
    request.plan.methods.push_back(traffic::parse_method(lower(name)));
  }
  if (options.receive_delay) {
    if (request.plan.provocation != traffic::Provocation::late_receive) {
      throw InputError("--receive-delay needs --provoke late_receive");
    }
    request.plan.receive_delay = options.receive_delay.parse(parse_time);
  }
  return request;
}

int transfer(const TransferArguments& options) {
  const TransferRequest request = transfer_request(options);
  StandingLab lab(options.lab.text);
  const TransferResult result = run_transfers(lab, visible_status(lab), request);
  if (options.output.text != "-") {
    print(options.json ? transfer_json(result, options.packets)
                       : (options.packets ? packet_lists(result) : "") + transfer_tables(result));
  }
  if (options.output) {
    write_all(OutputStream(options.output.text).descriptor(), result.pcap);
  }
  const bool all_ran = std::ranges::all_of(
      result.methods, [](const MethodResult& row) { return row.outcome.has_value(); });
  return static_cast<int>(fabric_verdict(all_ran));
}

}  // namespace

void add_transfer_command(CommandLine& line) {
  line.add(
      "transfer", "Move one buffer by stores, TCP and RDMA, and compare packets and effort",
      {"railyard transfer", "railyard transfer send write read --size 10000 --packets -o rdma.pcap",
       "railyard transfer --provoke no_receive",
       "railyard transfer write --provoke bad_rkey --packets"},
      transfer);
}

}  // namespace railyard
