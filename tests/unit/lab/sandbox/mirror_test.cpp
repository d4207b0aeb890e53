#include "controller/lab/sandbox/mirror.hpp"

#include <gmock/gmock.h>

namespace railyard {
namespace {

std::string target(const std::string& address, const std::string& fields) {
  return "Repo-URI: " + address + "/\nComponent: main\n" + fields + "\n\n";
}

TEST(Mirror, OnlyDebiansMainArchiveIsTakenFromTheSources) {
  const std::string described =
      target("http://a.example/security", "Origin: Debian\nLabel: Debian-Security") +
      target("http://b.example/ubuntu", "Origin: Ubuntu\nLabel: Ubuntu\nRelease: noble") +
      target("http://c.example/vendor", "Origin: Vendor\nLabel: Vendor\nRelease: bookworm") +
      target("cdrom://disc", "Origin: Debian\nLabel: Debian") +
      target("http://d.example/debian", "Origin: Debian\nLabel: Debian");
  EXPECT_EQ(mirrors_in_sources(described, described), Names{"http://d.example/debian"});
}

TEST(Mirror, SourcesThatWereNeverFetchedAreJudgedByTheirSuite) {
  const std::string listed = target("http://a.example/vendor", "Release: stable") +
                             target("http://b.example/ubuntu", "Release: noble") +
                             target("http://c.example/debian", "Release: bookworm");
  EXPECT_EQ(mirrors_in_sources("", listed),
            (Names{"http://c.example/debian", "http://a.example/vendor"}));
}

TEST(Mirror, TheDefaultOfABootstrapperIsFoundInItsText) {
  EXPECT_EQ(default_mirror_in("# OLD_MIRROR=\"http://old.example/debian\"\n"
                              "DEF_MIRROR=\"http://new.example/debian\"\n"),
            "http://new.example/debian");
  EXPECT_EQ(default_mirror_in("echo 'see http://help.example/debian'\n"), "");
}

}  // namespace
}  // namespace railyard
