#include "controller/lab/sandbox/mirror.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <vector>

#include "common/errors.hpp"
#include "controller/system/files.hpp"
#include "controller/system/process.hpp"

namespace railyard {
namespace {

using IndexTarget = std::map<std::string, std::string>;

std::vector<IndexTarget> index_targets(std::string_view text) {
  std::vector<IndexTarget> targets(1);
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    if (const auto colon = line.find(':'); colon != std::string_view::npos) {
      targets.back()[std::string(line.substr(0, colon))] = trim(line.substr(colon + 1));
    } else {
      targets.emplace_back();
    }
  }
  return targets;
}

std::string without_last_slash(std::string_view address) {
  return std::string(address.substr(0, address.find_last_not_of('/') + 1));
}

std::string named_mirror(std::string_view address) {
  const auto scheme_end = address.find(":/");
  if (scheme_end == 0 || scheme_end == std::string_view::npos ||
      address.find_first_of(" \t\r\n\"#[]") != std::string_view::npos) {
    throw InputError(
        "RAILYARD_MIRROR is {}, which is not an address: give the one that holds Debian's `dists` "
        "folder, such as http://HOST/debian or file:/srv/debian",
        in_quotes(address));
  }
  return without_last_slash(address);
}

}  // namespace

Names mirrors_in_sources(std::string_view described, std::string_view listed) {
  const Names suites{"bullseye", "bookworm",  "trixie", "forky",   "duke",
                     "sid",      "oldstable", "stable", "testing", "unstable"};
  Names mirrors;
  Names seen;
  const auto consider = [&](IndexTarget& target, bool is_debian) {
    const std::string address = without_last_slash(target["Repo-URI"]);
    if (is_debian && !address.starts_with("cdrom:") && !contains(mirrors, address)) {
      mirrors.push_back(address);
    }
  };
  for (auto& target : index_targets(described)) {
    // The archive of security updates has Debian's origin too, and another label.
    consider(target, target["Origin"] == "Debian" && target["Label"] == "Debian");
    seen.push_back(target["Repo-URI"]);
  }
  const auto certain = std::ssize(mirrors);
  for (auto& target : index_targets(listed)) {
    consider(target, !contains(seen, target["Repo-URI"]) && target["Component"] == "main" &&
                         contains(suites, target["Release"]));
  }
  std::stable_partition(mirrors.begin() + certain, mirrors.end(),
                        [](const std::string& address) { return address.ends_with("/debian"); });
  return mirrors;
}

std::string default_mirror_in(std::string_view script) {
  while (!script.empty()) {
    // Both assign it, in quotes, to a variable whose name says so.
    const std::string_view line = trim(take_line(script));
    const auto start = line.find("http");
    if (start == std::string_view::npos || line.starts_with('#') ||
        lower(line.substr(0, start)).find("mirror") == std::string::npos) {
      continue;
    }
    const auto end = line.find_first_of("\"'", start);
    const std::string_view address = line.substr(start, end - start);
    if (end != std::string_view::npos && address.ends_with("/debian") &&
        address.find_first_of(" $") == std::string_view::npos) {
      return std::string(address);
    }
  }
  return "";
}

Names debian_mirrors() {
  if (const char* named = std::getenv("RAILYARD_MIRROR"); named != nullptr && *named != '\0') {
    return {named_mirror(trim(named))};
  }
  Names mirrors;
  if (const auto apt = find_program("apt-get")) {
    mirrors = mirrors_in_sources(run({{*apt, "indextargets"}}).out,
                                 run({{*apt, "indextargets", "--no-release-info"}}).out);
  }
  for (const char* name : {"debootstrap", "mmdebstrap"}) {
    const auto program = find_program(name);
    if (const std::string address = program ? default_mirror_in(read_file(*program)) : "";
        !address.empty() && !contains(mirrors, address)) {
      mirrors.push_back(address);
    }
  }
  return mirrors;
}

}  // namespace railyard
