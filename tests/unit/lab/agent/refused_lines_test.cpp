// The outputs here have the form that vtysh 10.3 prints.
#include "controller/lab/agent/nodes/refused_lines.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "common/lists.hpp"

namespace railyard {
namespace {

constexpr const char* config_with_mistakes = R"(interface lo
 ip address 127.0.0.2/8

router bgp 1
 neighbour a timers 1 3
 neighbor a route-map LATER in
 neighbor b password x
)";

std::vector<std::string> refusals(const char* loaded, const char* typed) {
  return transformed(refused_lines(config_with_mistakes, loaded, typed),
                     [](const RefusedLine& line) {
                       return fmt::format("{} | {} | {}", line.line, line.text, line.reason);
                     });
}

TEST(RefusedLines, HaveFrrsOwnReasons) {
  EXPECT_THAT(refusals(R"(line 5: % Unknown command[28]:  neighbour a timers 1 3
The route-map 'LATER' does not exist.
% Specify remote-as or peer-group commands first
line 7: Failure to communicate[13] to bgpd, line:  neighbor b password x

Configuration file[/etc/frr/frr.conf] processing failure: 13
)",
                       ""),
              testing::ElementsAre(
                  "5 | neighbour a timers 1 3 | Unknown command",
                  "7 | neighbor b password x | Specify remote-as or peer-group commands first"));
  EXPECT_THAT(refusals("The route-map 'LATER' does not exist.\n", ""), testing::IsEmpty());
}

TEST(RefusedLines, TheBadLineOfARefusedGroupComesFromTheTranscript) {
  const char* loaded = "% Configuration failed.\n\ninvalid address 127.0.0.2/8\n";
  EXPECT_THAT(refusals(loaded, R"(r# configure terminal
r(config)# interface lo
r(config-if)#  ip address 127.0.0.2/8
% Configuration failed.

invalid address 127.0.0.2/8
r(config-if)#
r(config-if)# router bgp 1
)"),
              testing::ElementsAre("2 | ip address 127.0.0.2/8 | invalid address 127.0.0.2/8"));
  EXPECT_THAT(refusals(loaded, ""),
              testing::ElementsAre("0 |  | Configuration failed.; invalid address 127.0.0.2/8"));
}

}  // namespace
}  // namespace railyard
