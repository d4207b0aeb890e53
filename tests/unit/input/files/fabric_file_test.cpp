#include "controller/input/files/fabric_file.hpp"

#include <gmock/gmock.h>

#include "controller/input/files/lab_file.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/temp_dir.hpp"

namespace railyard {
namespace {

namespace fs = std::filesystem;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class FabricFileTest : public ::testing::Test {
 protected:
  fs::path write(const std::string& keys) { return dir.write("f.toml", "name = \"f\"\n" + keys); }
  LabSource load(const std::string& keys) { return load_lab(write(keys), {}); }
  TempDir dir;
};

TEST(ShippedTopologies, AreUpToDate) {
  for (const std::string name : {"two-hosts", "dual-plane", "rail-optimised", "oversubscribed"}) {
    SCOPED_TRACE(testing::Message()
                 << "railyard render topologies/" << name << ".toml -o topologies/" << name);
    const fs::path folder = "topologies/" + name;
    const LabSource lab = load_lab(folder.string() + ".toml", {});
    for (const auto& [key, file] : lab.files) {
      EXPECT_EQ(read_bytes(folder / key, 1_MiB), file.content) << key;
    }
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
      const std::string key = entry.path().lexically_relative(folder);
      EXPECT_TRUE(entry.is_directory() || key.starts_with("clab-") ||
                  key.find(".railyard-") != key.npos || lab.files.contains(key))
          << key;
    }
    EXPECT_THAT(lab.topology.needs_containerlab, IsEmpty());
    EXPECT_THAT(lab.topology.left_out, IsEmpty());
  }
}

TEST_F(FabricFileTest, TheTopologyThatIsReadBackMatchesThePlan) {
  const LabSource lab = load("hosts = 2\nrails = 2\nmtu = 4200\naddress_family = \"IPv6\"");
  EXPECT_EQ(lab.topology_file, "f.clab.yml");
  ASSERT_EQ(lab.topology.links.size(), lab.fabric.cables.size());
  for (std::size_t i = 0; i < lab.topology.links.size(); ++i) {
    const ClabLink& link = lab.topology.links[i];
    EXPECT_EQ(link.a.port, lab.fabric.cables[i].a);
    EXPECT_EQ(link.b.mac, mac_address(lab.fabric.cables[i].b));
    EXPECT_EQ(link.mtu, 4200);
  }
  EXPECT_THAT(lab.topology.nodes.front().exec,
              Contains(ElementsAre("ip", "-6", "rule", "add", "from", "fd00:7a:1:1::5", "table",
                                   "10002", "priority", "10002")));
  const ClabNode& spine = lab.topology.nodes.back();
  EXPECT_EQ(spine.sysctls.at("net.ipv6.fib_multipath_hash_fields"), "0x37");
  EXPECT_EQ(spine.sysctls.at("net.ipv4.conf.all.rp_filter"), "0");
  EXPECT_EQ(spine.binds.back().source, "spine-b2/frr.conf");
  EXPECT_THAT(lab.files.at("leaf-a2/frr.conf").content, HasSubstr("network fd00:7a:1:2::4/127\n"));
}

TEST_F(FabricFileTest, OwnImagesMayBePulled) {
  const LabSource lab = load("hosts = 2\n[images]\nswitch = \"frr:10\"\nhost = \"alpine:3\"");
  EXPECT_EQ(lab.topology.nodes.front().image, "alpine:3");
  EXPECT_EQ(lab.topology.nodes.back().image, "frr:10");
  EXPECT_THAT(lab.files.at("f.clab.yml").content, Not(HasSubstr("image-pull-policy")));
  EXPECT_THAT(lab.topology.needs_containerlab, IsEmpty());
}

TEST_F(FabricFileTest, APlatformGivesDefaults) {
  const ClosSpec rack = read_fabric_file(write("hosts = 36\nplatform = \"GB300-NVL72\"")).spec;
  EXPECT_EQ(rack.rails, 4);
  EXPECT_EQ(rack.scale_up->gpus, 72);
  EXPECT_EQ(rack.scale_up->rate, 7200_Gbps);
  const ClosSpec small =
      read_fabric_file(write("hosts = 2\nplatform = \"hgx-h100\"\nrails = 2")).spec;
  EXPECT_EQ(small.planes, 1);
  EXPECT_EQ(small.scale_up->gpus, 2);
  dir.write("mine.toml", "rails = 4\nscale_up_domain = 2\nscale_up_rate = \"100GB/s\"");
  EXPECT_EQ(load("hosts = 2\nplatform = \"mine.toml\"").fabric.scale_up->gpus, 2);
  EXPECT_FALSE(load("hosts = 2\nrails = 4").fabric.scale_up);
}

TEST_F(FabricFileTest, EveryPlatformIsBuiltIn) {
  for (const auto& entry : fs::directory_iterator("configs/platforms")) {
    const std::string name = entry.path().stem();
    const std::string rate = name.starts_with("h200") ? "\nscale_up_rate = \"1T\"" : "";
    const std::string keys = "hosts = 2\nplatform = \"" + name + "\"";
    EXPECT_EQ(load(keys + rate).fabric.scale_up.has_value(), name != "l40s") << name;
  }
}

TEST_F(FabricFileTest, ReadsFilesAsPeopleSaveThem) {
  const auto file =
      dir.write("windows.toml",
                "\xef\xbb\xbfname = \"f\"\r\n\thosts\t=\t8\r\nlayout = \"ToR\"\r\n"
                "port_rate = \"100 gbps\"\r\nbuffer = \"1mib\"\r\nhop_latency = \"1US\"");
  const Fabric fabric = load_lab(file, {}).fabric;
  EXPECT_EQ(fabric.cables.front().rate, 100_Gbps);
  EXPECT_EQ(fabric.buffer, 1_MiB);
  EXPECT_DOUBLE_EQ(fabric.hop_latency.count(), 1e-6);
}

TEST_F(FabricFileTest, RefusesBadInputWithPlaceCauseAndRemedy) {
  std::string dotted;
  while (dotted.size() < 100'000) {
    dotted += "a.";
  }
  const std::vector<BadInput> cases{
      {"", "lacks the key \"hosts\""},
      {"hosts = 8\nspine = 2",
       R"(f.toml:3:1: unknown key "spine" in a fabric; did you mean "spines"?)"},
      {"hosts = \"8\"", "f.toml:2:9: \"hosts\" must be a whole number"},
      {"hosts = 0", "from 1 to"},
      {"hosts = 2.5", "not 2.5"},
      {"hosts = 8\nport_rate = 400G", "f.toml:3:16: not valid TOML"},
      {"hosts = 8\nport_rate = 400", "f.toml:3:13: \"400\" is not a rate"},
      {"hosts = 8\nspines = 0", "2 leaves cannot reach each other"},
      {"hosts = 8\nlayout = \"rails\"", "did you mean \"rail\"?"},
      {"hosts = 8\nformat = 2", "format 2 is not supported"},
      {"hosts = 8\ntiers = 4", "tiers"},
      {"hosts = 8\ncores = 4", "add tiers = 3"},
      {"hosts = 8\ntiers = 3\ncores = 3", "a multiple of 2"},
      {"hosts = 8\nhost_routing = \"ospf\"", "bgp"},
      {"hosts = 8\nplatform = \"hgx-h10\"", "did you mean \"hgx-h100\"?"},
      {"hosts = 8\nplatform = \"h200-nvl4\"", "f.toml:3:12: the scale-up domain has no rate"},
      {"hosts = 8\nplatform = \"gb200-nvl72\"\nrails = 5", "do not fit hosts of 5"},
      {"hosts = 8\nscale_up_rate = \"1T\"", "domain of one GPU"},
      {"hosts = 8\nhop_latency = \"1s\"", "runs 64000 times slower"},
      {"hosts = 8\ndilation = nan", "must be a number"},
      {"hosts = 8\nspines = 100\nuplinks = 3", "FRR balances over at most 256"},
      {"hosts = 9000", "a lab holds at most 8192"},
      {"hosts = 9000\nrails = 8", "has addresses for"},
      {"hosts = 8\n[images]\nhost = \"a b\"", "not an image's name"},
      {"[[workload]]", "this is a scenario"},
      {std::string("h\0o\0", 4), "UTF-16"},
      {dotted + "a = 1", "nested too deeply"},
      {std::string(2'000'000, '#'), "larger than 1 MiB"},
  };
  for (const BadInput& bad : cases) {
    EXPECT_THAT(refusal([&] { load(bad.text); }), HasSubstr(bad.message));
  }
  EXPECT_THAT(refusal([&] { load_lab(dir.write("g.toml", "name = \"../g\"\nhosts = 2"), {}); }),
              HasSubstr("cannot name files"));
  EXPECT_THAT(refusal([&] { load_lab(dir.path(), {}); }), HasSubstr("this is a folder"));
  EXPECT_THAT(refusal([&] { load_lab(write("hosts = 2"), {.hosts = {"h1"}}); }),
              HasSubstr("options for a containerlab file"));
}

TEST_F(FabricFileTest, TheLimitsOfALabDoNotBindAPlan) {
  EXPECT_EQ(read_fabric_file(write("hosts = 9000\nspines = 300")).spec.spines, 300);
}

TEST_F(FabricFileTest, FrrConfigsReplaceRenderedOnes) {
  dir.write("frr/leaf-a1.conf", "hostname one\r\n");
  dir.write("frr/spine-a1/frr.conf", "hostname two\n");
  dir.write("frr/spine-a1/daemons", "ospfd=yes\n");
  dir.write("frr/topology.conf", "");
  const LabOptions options{.frr_configs = dir.path() / "frr"};
  const auto fabric = write("hosts = 2");
  const LabFiles files = load_lab(fabric, options).files;
  EXPECT_EQ(files.at("leaf-a1/frr.conf").content, "hostname one\n");
  EXPECT_EQ(files.at("spine-a1/frr.conf").content, "hostname two\n");
  EXPECT_EQ(files.at("spine-a1/daemons").content, "ospfd=yes\n");
  EXPECT_THAT(files.at("leaf-b1/frr.conf").content, HasSubstr("router bgp"));

  for (const BadInput& bad : {BadInput{"leaf-a9.conf", "did you mean \"leaf-a1\"?"},
                              {"h1.conf", "unknown FRR node"},
                              {"leaf-b1.cfg", "matches no node"},
                              {"leaf-b1/bgpd.conf", "only frr.conf and daemons"},
                              {"leaf-a1/frr.conf", "configures the same node"}}) {
    const auto file = dir.write("frr/" + bad.text, "!");
    EXPECT_THAT(refusal([&] { load_lab(fabric, options); }), HasSubstr(bad.message));
    fs::remove(file);
  }
  fs::create_directory(dir.path() / "empty");
  EXPECT_THAT(refusal([&] { load_lab(fabric, {.frr_configs = dir.path() / "empty"}); }),
              HasSubstr("holds no FRR configuration"));
}

}  // namespace
}  // namespace railyard
