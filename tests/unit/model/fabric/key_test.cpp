#include <gmock/gmock.h>

#include "controller/experiment/trafficgen_arguments.hpp"
#include "controller/input/files/fabric_file.hpp"
#include "controller/input/files/fabric_writer.hpp"
#include "controller/model/fabric/fabric_keys.hpp"
#include "tests/support/temp_dir.hpp"

namespace railyard {
namespace {

TEST(Keys, SetAndGetTheirMembers) {
  ClosSpec spec;
  const Key<ClosSpec>& buffer = key_named(fabric_keys(), "buffer");
  EXPECT_TRUE(buffer.get(spec) == KeyValue());
  buffer.set(spec, 1_MiB);
  EXPECT_EQ(spec.buffer, 1_MiB);
  const Key<ClosSpec>& layout = key_named(fabric_keys(), "layout");
  layout.set(spec, std::int64_t{1});
  EXPECT_EQ(spec.layout, Layout::tor);
  EXPECT_EQ(value_text(layout.get(spec), layout.range), "tor");
  EXPECT_THROW(key_named(fabric_keys(), "zzz"), std::out_of_range);
}

TEST(Keys, OfAFabricSurviveWritingAndReading) {
  const ClosSpec spec{.name = "f",
                      .hosts = 8,
                      .uplink_rate = 800_Gbps,
                      .mtu = 4200,
                      .address_family = AddressFamily::ipv6,
                      .hop_latency = Seconds{1.5e-6},
                      .buffer = 1_MiB,
                      .tiers = 3,
                      .cores = 2,
                      .host_routing = HostRouting::bgp};
  const TempDir folder;
  const ClosSpec read = read_fabric_file(folder.write("f.toml", fabric_toml(spec))).spec;
  for (const Key<ClosSpec>& key : fabric_keys()) {
    EXPECT_TRUE(!key.get || key.get(read) == key.get(spec)) << key.name;
  }
}

TEST(Keys, OfAWorkloadBecomeTheTrafficGeneratorsFlags) {
  Workload workload{.call = {.size = 1_KiB, .skew = 0.5}, .split = false, .timeout = 9};
  const std::string common =
      "all_reduce -b 1024 -e 1024 --report - -n 1 --qps 1 -d float -o sum -r 0 --algorithm ring "
      "--skew 0.5 --seed 1 ";
  EXPECT_EQ(
      join(workload_arguments(workload), " "),
      common + "--pxn on --transport verbs --split off --timeout 9 --retry-count 6 --failover off");
  workload.tcp = true;
  workload.call.channels = 2;
  EXPECT_EQ(join(workload_arguments(workload), " "),
            common + "--channels 2 --pxn on --transport tcp");
}

}  // namespace
}  // namespace railyard
