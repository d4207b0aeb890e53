#include "controller/experiment/sweep/binary_shard.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <map>
#include <sstream>

#include "controller/input/document/document.hpp"
#include "controller/report/text/json.hpp"

namespace railyard {
namespace {

constexpr std::string_view binary_mark = "railyard shard ";
/// The first release wrote this in a file's first line: its version, and a hash of the sizes of all
/// its fields.
constexpr const char* binary_release = "0.1.0+29be865b";

// The structs of that release. They describe files that exist, so the types never change.
//
// "Name:" begins a type, and its fields follow in their order in the file:
//   key=type   a field that becomes this key of a JSON object
//   +=type     a field that is appended to a JSON list
//   *=type     a field whose value, or whose keys, become those of the type itself
//   type       a field that is read and dropped
// "?type" is a byte that says whether a value follows. "[]type" is a count of 8 bytes and the
// items, and so is a map, whose items are pairs. An "enum" has 4 bytes and a "flag" has one, and
// the names of their values follow.
constexpr const char* binary_layout = R"(
Shard: shard=int of=int fingerprint=u64 finished=bool scenario=text keys=[]Key each_link=text
  points=[]Point warnings=[]text
Key: given=text path=[]text in_fabric=bool
Point: values=[]text *=Scenario ?Fabric result=?Result
Scenario: text u64 []Workload cases=[]Case bool
Case: *=text []Fault []text []Expectation bool
Expectation: ?text text ?real ?real ?int ?int ?real ?real ?real ?real ?real ?u64 ?u64 ?u64 ?real
  ?real ?real []Count []Count ?u64 ?text ?text ?text
Count: text u64

Workload: name=text *=Call *=?Script int qps=int split=bool failover=Failover tcp=bool int []text
  []int ?int ?int ?int int reference=?text []text
Call: collective=Collective u64 type=DataType op=Op root=int algorithm=Algorithm skew=real seed=u64
  channels=int pxn=bool bool
Script: collective=text scale=real
Collective: enum all_reduce all_to_all all_gather reduce_scatter broadcast reduce send_recv incast
  send
DataType: enum int8 uint8 int32 uint32 int64 uint64 half float double bfloat16
Op: enum sum prod max min avg
Algorithm: enum ring tree hierarchical
Failover: enum off on adaptive

Fault: kind=FaultKind links=[]port direction=Direction factor=real percent=real time_s=real
  jitter_s=real plane=plane node=text size_bytes=u64 period_s=real from=port to=port rank=int
  vtysh=[]text hash=Hash seed=?int profile=?Profile apply=[]text heal=[]text at_iteration=?int
  for_iterations=?int at_s=?real duration_s=?real
FaultKind: enum rate loss corrupt delay down blackhole flap mtu swap switch_down plane_down config
  ecmp background straggler qos pause_storm command
Direction: enum both tx rx
Hash: flag null addresses

Fabric: name=text generated=bool int nodes=[]Node cables=[]Cable host_ports=[]HostPort []text
  ?ScaleUp real ?u64 real int ?FabricQos
Node: +=text +=Role +=?int int text text
Role: enum host leaf spine core other
Cable: +=port +=port +=real int
HostPort: +=port +=int +=int text text text
ScaleUp: int real
FabricQos: Profile []NodeProfile
NodeProfile: text Profile
Profile: *=text int int u64 []IntPair []int []IntPair ?Pfc ?Ecn ?Dcqcn
IntPair: int int
Pfc: []int u64 u64 ?u64 ?real ?real
Ecn: []int u64 u64 real
Dcqcn: real real real real real u64 int ?real ?real ?real

Result: scenario=text fabric=text seed=u64 environment=Environment warnings=[]text
  cases=[]CaseResult complete=bool not_run=[]text fabric_plan=?Fabric error=?text
  earlier_run=?EarlierRun
Environment: on=text launcher=text kernel=text transport=text dilation=real ports=text clock=Clock
Clock: flag wall virtual
EarlierRun: file=text tolerance=real
CaseResult: name=text faults=[]FaultResult health=?Health workloads=[]WorkloadResult links=[]Link
  failed_expectations=[]text doubts=[]text together=bool diagnosed=bool findings=[]Finding
  notes=[]Finding
FaultResult: *=Fault applied=bool
Health: bgp_sessions=int bgp_sessions_down=[]text pings=int pings_lost=[]text
Finding: kind=text links=[]PortPair direction=text nodes=[]text ranks=[]int summary=text
  evidence=text remedy=text
PortPair: +=port +=port
Link: from=port to=port bytes=u64 packets=u64 drops=u64 lost=u64 fcs_errors=u64 real u64
  priorities=[]Priority ?real
Priority: priority=int bytes=u64 drops=u64 ecn_marks=u64 pause_frames=u64 paused_s=lab_time
  watchdog_trips=u64 u64 headroom_drops=u64

WorkloadResult: *=Workload ranks=int rank_names=[]text size_bytes=u64 error=?text *=?Figures
  wrong=u64 transport=text path_mtu=int timeout=?int retry_count=?int traffic_class=int
  flows=[]Flow failovers=[]FailoverEvent []real paths=[]Path predicted_time_s=?real
  predicted_slowdown=?real not_predicted=text timeline=?Timeline links=[]LinkRow queues=[]Queue
  earlier_time_s=?real
Figures: time_s=real iteration_times_s=[]real algbw_GBps=?rate busbw_GBps=?rate efficiency=?real
  baseline_time_s=?real retransmits=?u64 drops=?u64 cpu_busy=?real spine_bytes=?u64
  spine_share=?real step=?Step
Step: compute_s=real bubble_s=real exposed_communication_s=real scaling_efficiency=?real
  ranks=[]RankStep rank_stddev_s=real
RankStep: time_s=real compute_s=real
Flow: from=int to=int transport=text plane=?plane payload_bytes=u64
FailoverEvent: from=int to=int plane=plane iteration=int event=Event
Event: flag lost restored
Path: +=port +=port +=int +=[]port +=bool
Timeline: iterations=[]Iteration fault_start_lab_s=?real fault_end_lab_s=?real
  time_to_recover_lab_s=?real
Iteration: lab_start_s=real phase=Phase
Phase: enum before during after
LinkRow: +=port +=port +=u64 +=u64 +=u64 +=u64 +=u64 real u64 +=[]PriorityRow ?real
PriorityRow: +=int +=u64 +=u64 +=u64 +=u64 +=real +=u64 u64 +=u64
Queue: port=port real windows=[]Window
Window: +=real +=real +=real +=u64 +=u64 +=u64 +=[]Depth +=u64
Depth: +=int +=u64
)";

[[noreturn]] void refuse_damaged_binary(const std::string& file) {
  fail_at({file},
          "the file is damaged or cut short; copy it again as binary data, or run its shard again");
}

/// Decodes the bytes of a shard.bin into JSON, by following `binary_layout`.
class LayoutReader {
 public:
  LayoutReader(std::string_view bytes, std::string file) : bytes_(bytes), file_(std::move(file)) {
    std::istringstream words(binary_layout);
    for (std::string type, word; words >> word;) {
      if (word.ends_with(':')) {
        type = word.substr(0, word.size() - 1);
      } else {
        types_[type].push_back(word);
      }
    }
  }

  Json read(const std::string& type) {
    if (type.starts_with('?')) {
      return take<std::uint8_t>() != 0 ? read(type.substr(1)) : Json();
    }
    if (type.starts_with("[]")) {
      Json items = Json::array();
      for (auto count = take<std::uint64_t>(); count > 0; --count) {
        items.push_back(read(type.substr(2)));
      }
      return items;
    }
    if (!types_.contains(type)) {
      return read_simple(type);
    }
    const Names& words = types_.at(type);
    if (words[0] == "enum" || words[0] == "flag") {
      const std::size_t value = words[0] == "enum" ? take<std::uint32_t>() : take<std::uint8_t>();
      if (value + 1 >= words.size()) {
        refuse_damaged_binary(file_);
      }
      return words[value + 1] == "null" ? Json() : Json(words[value + 1]);
    }
    Json value = read_fields(words);
    complete(type, value);
    return value;
  }

 private:
  std::string_view take_bytes(std::size_t count) {
    if (count > bytes_.size()) {
      refuse_damaged_binary(file_);
    }
    return std::exchange(bytes_, bytes_.substr(count)).substr(0, count);
  }

  template <typename T>
  T take() {
    T value;
    take_bytes(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

  std::string take_text() { return std::string(take_bytes(take<std::uint64_t>())); }

  Json read_simple(const std::string& type) {
    if (type == "port") {
      const std::string node = take_text();
      return node + ":" + take_text();
    }
    return type == "u64"     ? Json(take<std::uint64_t>())
           : type == "real"  ? Json(take<double>())
           : type == "int"   ? Json(take<std::int32_t>())
           : type == "text"  ? Json(take_text())
           : type == "bool"  ? Json(take<std::uint8_t>() != 0)
           : type == "plane" ? Json(plane_name(take<std::int32_t>()))
           : type == "rate"  ? Json(gigabytes_per_second({take<double>()}))
                             : Json(take<double>() / dilation_);  // A "lab_time", as fabric time.
  }

  Json read_fields(const Names& fields) {
    Json whole;
    for (const std::string& field : fields) {
      const std::size_t equals = field.find('=');
      const std::string key = equals == std::string::npos ? "" : field.substr(0, equals);
      Json value = read(key.empty() ? field : field.substr(equals + 1));
      if (key == "+") {
        whole.push_back(std::move(value));
      } else if (key == "*" && value.is_object()) {
        whole.update(value);
      } else if (key == "*" && !value.is_null()) {
        whole = std::move(value);
      } else if (key != "*" && !key.empty()) {
        whole[key] = std::move(value);
      }
    }
    return whole;
  }

  /// Adds or corrects the keys of shard.json that are not simply one field of the binary file.
  void complete(const std::string& type, Json& value) {
    if (type == "Shard") {
      value["release"] = binary_release;
    } else if (type == "Environment") {
      value["version"] = "0.1.0";
      dilation_ = value["dilation"];
    } else if (type == "Workload" && value["tcp"] == true) {
      value["split"] = nullptr;
    } else if (type == "Fault") {
      value.update({{"link", value["links"].empty() ? Json() : value["links"][0]},
                    {"bytes", value["size_bytes"]}});
    }
  }

  std::string_view bytes_;
  std::string file_;
  std::map<std::string, Names> types_;
  double dilation_ = 1;
};

}  // namespace

std::string checksum_of(std::string_view bytes) {
  return fmt::format("{:016x}", stable_hash(bytes));
}

bool is_binary_shard(std::string_view bytes) { return bytes.starts_with(binary_mark); }

std::string binary_shard_as_json(std::string_view bytes, const std::string& file) {
  const std::string_view line = bytes.substr(0, bytes.find('\n'));
  const std::string_view body = bytes.substr(std::min(line.size() + 1, bytes.size()));
  const Names heading = split(line.substr(binary_mark.size()), ' ');
  if (heading.size() != 2 || heading[1] != checksum_of(body)) {
    refuse_damaged_binary(file);
  }
  if (heading[0] != binary_release) {
    fail_at({file},
            "it was written by Railyard {}, and this reads the shard.bin of {}; "
            "run the shards and the merge with one release",
            in_quotes(heading[0]), in_quotes(binary_release));
  }
  return LayoutReader(body, file)
      .read("Shard")
      .dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace railyard
