// Names go unquoted into DOT, YAML, FRR configs and lines for ip, tc and nft, so the readers must
// refuse any that is more than a word. Free text goes only where it is escaped.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "controller/experiment/output_folder.hpp"
#include "controller/input/files/lab_file.hpp"
#include "controller/input/files/scenario_file.hpp"
#include "controller/report/text/escape.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/temp_dir.hpp"

namespace railyard {
namespace {

using testing::HasSubstr;

/// Quoted as TOML and YAML both take them.
Names more_than_words() {
  Names quoted;
  for (const char* name : {"a b", "a\nb", "a\"b", "a'b", "a;b", "a,b", "a#b", "a|b", "a`b`", "a\\",
                           "a<b>", "=a", "a{b}", "a(b)"}) {
    quoted.push_back(nlohmann::json(name).dump());
  }
  return quoted;
}

std::string own_lab_refusal(const std::string& lab, const std::string& node,
                            const std::string& kind, const std::string& port) {
  const TempDir folder;
  const auto file = folder.write("lab.clab.yml", fmt::format(R"(name: {0}
topology:
  nodes:
    h1: {{ kind: linux, image: debian }}
    {1}: {{ kind: {2}, image: debian }}
  links:
    - type: veth
      endpoints: [{{ node: h1, interface: eth1 }}, {{ node: {1}, interface: {3} }}]
)",
                                                             lab, node, kind, port));
  return refusal([&] { load_lab(file, {.hosts = {"h1"}}); });
}

TEST(UserText, NamesOfLabsNodesAndPortsAreSingleWords) {
  EXPECT_EQ(own_lab_refusal("a", "b", "nokia_srlinux", "ethernet-1/1"), "the input was accepted");
  for (const std::string& name : more_than_words()) {
    SCOPED_TRACE(name);
    EXPECT_THAT(own_lab_refusal(name, "b", "linux", "eth1"), HasSubstr("cannot name files"));
    EXPECT_THAT(own_lab_refusal("a", name, "linux", "eth1"), HasSubstr("cannot name files"));
    for (const char* kind : {"linux", "nokia_srlinux"}) {
      EXPECT_THAT(own_lab_refusal("a", "b", kind, name), HasSubstr("cannot name a port"));
    }
  }
}

TEST(UserText, AFabricsNameAndImagesAreSingleWords) {
  const TempDir folder;
  const auto render = [&](const std::string& keys) {
    return load_lab(folder.write("f.toml", "hosts = 2\n" + keys), {});
  };
  for (const std::string& name : more_than_words()) {
    EXPECT_THAT(refusal([&] { render("name = " + name); }), HasSubstr("cannot name files")) << name;
    EXPECT_THAT(refusal([&] { render("name = 'f'\nimages.host = " + name); }),
                HasSubstr("not an image's name"))
        << name;
  }
  // Words that YAML or DOT would take for something else.
  for (const std::string name : {"null", "1e3", "graph"}) {
    const LabSource lab = render(fmt::format("name = '{}'", name));
    EXPECT_EQ(lab.topology.name, name);
    EXPECT_THAT(lab.files.at("cabling.dot").content, HasSubstr(fmt::format("graph \"{}\"", name)));
  }
}

TEST(UserText, NoShellReadsACommand) {
  const TempDir folder;
  const auto file = folder.write("s.toml", R"toml(
    workload = [{ name = "w", collective = "all_reduce", size = "1MiB" }]
    case = [{ name = "c", faults = { kind = "command", apply = "echo $(id) '*' a;b", heal = "true" } }])toml");
  EXPECT_EQ(load_scenario(file, {.on_hardware = true}).scenario.cases.at(1).faults.at(0).apply,
            (Names{"echo", "$(id)", "*", "a;b"}));
}

TEST(UserText, AScenariosNameCannotLeadOutOfTheFolderOfResults) {
  EXPECT_EQ(output_folder("", "v1.2 gate"), "railyard-results/v1.2 gate");
  EXPECT_EQ(output_folder("", "/etc"), "railyard-results/_etc");
  EXPECT_EQ(output_folder("", ".."), "railyard-results/_.");
  EXPECT_EQ(output_folder("../mine", "a/b"), "../mine");
}

TEST(UserText, ACsvCellIsOneCellAndNoFormula) {
  EXPECT_EQ(csv_text("slow-cable"), "slow-cable");
  EXPECT_EQ(csv_text("a,\"b\"\n"), "\"a,\"\"b\"\"\n\"");
  for (const std::string formula : {"=1+1", "+1", "-1+1", "@SUM(A1)", " =1"}) {
    EXPECT_EQ(csv_text(formula), "'" + formula);
  }
  EXPECT_EQ(csv_text("\t=1"), "\"'\t=1\"");
}

}  // namespace
}  // namespace railyard
