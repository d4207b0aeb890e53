#include "controller/analysis/qos/checks.hpp"
#include "tests/unit/input/qos/samples.hpp"

namespace railyard::qos {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::pair<std::string, std::string> pfc_on_5{"0   0   0   1   0   0",
                                                   "0   0   0   0   0   1"};

TEST(QosReview, FilesThatAgreeHaveNoFindings) {
  EXPECT_THAT(
      findings({sample("sonic.json"), sample("nvue.txt"), sample("nvue.yaml"), sample("eos.cfg"),
                sample("nxos.cfg"), sample("mlnx_qos.txt"), sample("profile.toml")}),
      IsEmpty());
}

TEST(QosReview, NamesADscpThatASwitchDoesNotProtect) {
  const Review result =
      reviewed({sample("mlnx_qos.txt"), sample("sonic.json", {{R"("26": "3")", R"("3": "3")"}})});
  const Finding& finding = result.findings.at(0).finding;
  EXPECT_EQ(finding.kind, FindingKind::qos);
  EXPECT_THAT(finding.nodes, ElementsAre("f2", "f1"));
  EXPECT_EQ(finding.summary, "RoCE with DSCP 26 lands in lossy queue 0 on f2");
  EXPECT_THAT(finding.evidence, AllOf(HasSubstr("from f1"), HasSubstr("priority 3 (DSCP 3)")));
}

TEST(QosReview, TheNicOrTheUserChoosesTheDscp) {
  const std::string nic = sample("mlnx_qos.txt", {{"\n106", "\n160"}, pfc_on_5});
  EXPECT_THAT(findings({nic}), IsEmpty());
  EXPECT_THAT(findings({nic, sample("nvue.txt")}), ElementsAre("lossy_queue", "pfc_priorities"));
  EXPECT_THAT(findings({nic, sample("mlnx_qos.txt")}), Contains("roce_dscp"));
  EXPECT_THAT(findings({sample("nvue.txt")}, {.roce_dscp = 40}), ElementsAre("lossy_queue"));
}

TEST(QosReview, LossyRoceOnEcnAloneIsADesign) {
  const Review result = reviewed({"nv set qos roce mode lossy"});
  EXPECT_THAT(checks(result.findings), IsEmpty());
  EXPECT_THAT(checks(result.notes), ElementsAre("lossy_queue"));
  EXPECT_THAT(findings({"nv set qos roce mode lossy", sample("mlnx_qos.txt")}),
              ElementsAre("lossy_queue", "pfc_priorities"));
  EXPECT_THAT(findings({"format = 1"}), ElementsAre("lossy_queue"));
}

TEST(QosReview, APriorityThatRoceDoesNotUseMayDiffer) {
  const Review result =
      reviewed({sample("mlnx_qos.txt"), sample("profile.toml", {{"[3]", "[3, 4]"}})});
  EXPECT_THAT(checks(result.findings), IsEmpty());
  EXPECT_THAT(checks(result.notes), ElementsAre("pfc_priorities"));
}

TEST(QosReview, RoceNeedsOnePriorityEverywhere) {
  EXPECT_THAT(findings({sample("profile.toml", {{"[3]", "[3, 4]"}}),
                        sample("profile.toml", {{"[3]", "[3, 4]"}, {"26 = 3", "26 = 4"}})}),
              ElementsAre("roce_priority"));
}

TEST(QosReview, NamesTheOnePortThatDiffers) {
  const auto with_first_port = [](const std::string& pfc) {
    return reviewed({sample("sonic.json", {{R"(, "pfc_enable": "3")", pfc}})});
  };
  EXPECT_THAT(with_first_port(R"(, "pfc_enable": "")").findings.at(0).finding.evidence,
              HasSubstr("on Ethernet0, DSCP 26"));
  const Review never_set = with_first_port("");
  EXPECT_THAT(checks(never_set.findings), IsEmpty());
  EXPECT_THAT(never_set.notes.at(0).finding.evidence, HasSubstr("on Ethernet0,"));
}

TEST(QosReview, EachMistakeGetsItsFindingAlone) {
  struct Mistake {
    std::string file;
    std::pair<std::string, std::string> change;
    std::string check;
  };
  for (const auto& [file, change, check] : std::vector<Mistake>{
           {"profile.toml", {"100KB", "300KB"}, "ecn_above_xoff"},
           {"nxos.cfg", {"100 kbytes", "400 kbytes"}, "ecn_above_xoff"},
           {"sonic.json", {R"("dynamic_th": "-3")", R"("dynamic_th": "-7")"}, "ecn_above_xoff"},
           {"sonic.json", {R"("dynamic_th": "-3")", R"("static_th": "90000")"}, "ecn_above_xoff"},
           {"profile.toml", {"48 = 6", "48 = 3"}, "cnp_behind_data"},
           {"profile.toml", {"48 = 6", ""}, "cnp_behind_data"},
           {"profile.toml", {"format = 1", "strict = [3]"}, "cnp_behind_data"},
           {"nxos.cfg", {"qos-group 7", "qos-group 6"}, "cnp_behind_data"},
           {"sonic.json", {"120000", "40000"}, "headroom"},
           {"nxos.cfg", {"300000", "204000"}, "headroom"},
           {"profile.toml", {"[ecn]", "headroom = \"2KiB\"\n[ecn]"}, "headroom"},
           {"profile.toml", {"4MiB", "200KiB"}, "buffer"},
           {"mlnx_qos.txt", {"state: dscp", "state: pcp"}, "trust"},
           {"nxos.cfg", {"weight 0 ecn", "weight 0"}, "wred_drops"},
           {"sonic.json", {"ecn_all", "ecn_none"}, "wred_drops"},
           {"nxos.cfg", {"percent 70", "percent 0"}, "no_bandwidth"},
           {"sonic.json", {R"("scheduler": "data")", R"("scheduler": "date")"}, "undefined"}}) {
    EXPECT_THAT(findings({sample(file, {change})}), ElementsAre(check)) << change.second;
  }
}

TEST(QosReview, PcpIsRightOnlyIfEveryDeviceGoesByIt) {
  const std::string by_cos = sample("nxos.cfg", {{"dscp 24,af31", "cos 3"}});
  EXPECT_THAT(findings({by_cos, sample("mlnx_qos.txt", {{"state: dscp", "state: pcp"}})}),
              IsEmpty());
  EXPECT_THAT(findings({by_cos, sample("mlnx_qos.txt")}), ElementsAre("trust"));
}

TEST(QosReview, MarksNeedANicThatReacts) {
  EXPECT_THAT(
      findings({sample("eos.cfg"), sample("mlnx_qos.txt", {{"enable/3\n1", "enable/3\n0"}})}),
      ElementsAre("no_dcqcn"));
}

TEST(QosReview, HeadroomGrowsWithTheCable) {
  // 1.5 us at 50 bytes a nanosecond, and two frames.
  EXPECT_EQ(needed_headroom(400_Gbps, 100, 1500), Bytes{78'000});
  EXPECT_THAT(findings({sample("sonic.json")}, {.cable_metres = 300}), ElementsAre("headroom"));
  EXPECT_THAT(findings({sample("mlnx_qos.txt")}, {.cable_metres = 10}), IsEmpty());
  EXPECT_THAT(findings({sample("mlnx_qos.txt")}, {.cable_metres = 30}), ElementsAre("headroom"));
}

}  // namespace
}  // namespace railyard::qos
