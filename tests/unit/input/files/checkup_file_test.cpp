#include "controller/input/files/checkup_file.hpp"

#include <gtest/gtest.h>

#include "common/errors.hpp"
#include "controller/report/text/checkup_report.hpp"
#include "tests/support/temp_dir.hpp"

namespace railyard {
namespace {

TEST(CheckupFile, ReadsWhatTheReportWroteForTheSameFabricOnly) {
  Checkup checkup{.ports = {{"h1:r0a", 100_Gbps}}, .widths = {{"leaf-a1", 2}}};
  checkup.diagnosis.findings = {
      {.kind = FindingKind::rate, .links = {{{"h1", "r0a"}, {"leaf-a1", "swp1"}}}}};
  const TempDir folder;
  folder.write("good.json", checkup_printout(checkup, {.name = "pod"}).json);
  const std::string file = folder.path() / "good.json";

  const CheckBaseline baseline = read_checkup(file, {.name = "pod"});
  EXPECT_EQ(baseline.ports, checkup.ports);
  EXPECT_EQ(baseline.widths, checkup.widths);
  ASSERT_EQ(baseline.findings.size(), 1U);
  EXPECT_EQ(baseline.findings[0].kind, FindingKind::rate);
  EXPECT_EQ(baseline.findings[0].links, checkup.diagnosis.findings[0].links);
  EXPECT_THROW(read_checkup(file, {.name = "other"}), InputError);
}

}  // namespace
}  // namespace railyard
