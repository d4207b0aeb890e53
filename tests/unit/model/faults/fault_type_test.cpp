// These tests cover every declared kind of fault, so a new kind needs no new test to be covered.
#include "controller/model/faults/fault_type.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "controller/input/files/stored_fault.hpp"
#include "controller/report/text/json.hpp"
#include "tests/support/refusal.hpp"

namespace railyard {
namespace {

KeyValue sample_value(const ValueRange& range) {
  Port port{"h1", "r0a"};
  switch (range.type) {
    case ValueType::boolean:
      return true;
    case ValueType::integer:
    case ValueType::plane:
      return std::int64_t{3};
    case ValueType::choice:
      return std::int64_t{std::ssize(range.choices) - 1};
    case ValueType::number:
      return 0.3;
    case ValueType::size:
      return 2_KiB;
    case ValueType::rate:
      return 100_Gbps;
    case ValueType::time:
    case ValueType::fabric_time:
      return Seconds{1.7e-6};
    case ValueType::lines:
    case ValueType::command:
      return Names{"one", "two"};
    case ValueType::qos_profile:
      return QosProfile{.name = "lossy.toml"};
    case ValueType::link:
      return std::vector{port};
    case ValueType::link_pair:
      return std::vector{port, Port{"leaf-a1", "swp1"}};
    case ValueType::host_port:
      return port;
    default:
      return std::string("leaf-a1");
  }
}

Fault sample_fault(std::size_t kind, bool with_optional_keys) {
  Fault fault{.kind = static_cast<FaultKind>(kind)};
  for (const Keys<Fault>* keys : {&type_of(fault).keys, &timing_keys()}) {
    for (const Key<Fault>& key : *keys) {
      if (with_optional_keys || key.presence == Presence::required) {
        key.set(fault, sample_value(key.range));
      }
    }
  }
  return fault;
}

Fault fault_from_json(const std::string& text) {
  return read_stored_fault(JsonInput::parse(text, "result.json"));
}

TEST(FaultTypes, HaveDistinctNames) {
  std::set<std::string> names;
  for (const FaultType& type : fault_types()) {
    EXPECT_TRUE(names.insert(type.name).second) << type.name;
  }
}

TEST(FaultTypes, AreReadBackFromTheirActionIfTheyHaveOne) {
  for (const FaultType& type : fault_types()) {
    EXPECT_EQ(type.effect.action != AgentAction::none,
              type.read_back.from == ReadBack::From::agent_action)
        << type.name;
  }
}

TEST(StoredFaults, EqualTheFaultsThatWereWritten) {
  for (std::size_t kind = 0; kind < fault_types().size(); ++kind) {
    for (const Fault& fault : {sample_fault(kind, false), sample_fault(kind, true)}) {
      const std::string text = fault_json(fault).dump();
      EXPECT_TRUE(fault_from_json(text) == fault) << text;
    }
  }
}

TEST(StoredFaults, AreRefusedAtTheKeyThatIsDamaged) {
  const std::vector<BadInput> cases{
      {R"({"kind": "fire"})", "kind should be one of rate, loss"},
      {R"({"kind": "rate", "link": "h1:r0a"})", "factor should be a number, but is missing"},
      {R"({"kind": "down", "link": "h1"})", "link should be a port"},
      {R"({"kind": "swap", "links": ["h1:r0a"]})", "links should be two ports"},
      {R"({"kind": "plane_down", "plane": "7"})", "plane should be one of a, b"}};
  for (const BadInput& bad : cases) {
    EXPECT_THAT(refusal([&] { fault_from_json(bad.text); }), testing::HasSubstr(bad.message));
  }
}

}  // namespace
}  // namespace railyard
