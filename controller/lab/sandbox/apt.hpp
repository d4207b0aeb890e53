// The machine's apt is set up for the machine's own distribution, and only root may change that.
// This class runs apt with a private configuration, which sees one suite of Debian and takes no
// package to be installed. It writes only to a folder of its own.
//
// Of the machine's settings it keeps those that say how to reach a server: proxies, certificates,
// passwords and checks of dates. It ignores sources, pinning, hooks, foreign architectures, and
// anything that would let an unsigned package through.
#pragma once

#include <string>
#include <vector>

#include "common/text.hpp"
#include "controller/system/files.hpp"
#include "controller/system/process.hpp"

namespace railyard {

/// Returns the file with the keys that the mirror's lists must be signed with. It is
/// RAILYARD_KEYRING if that is set, and otherwise that of the package debian-archive-keyring.
fs::path debian_keyring();

inline constexpr Seconds download_timeout{3600};

class Apt {
 public:
  /// Makes `folder`, which the destructor removes. Packages named in `unwanted` count as installed,
  /// so that apt fetches neither them nor what only they depend on.
  explicit Apt(const fs::path& folder, const Names& unwanted = {});
  Apt(const Apt&) = delete;
  Apt& operator=(const Apt&) = delete;
  ~Apt();

  /// Fetches and verifies the suites' lists of packages, from the first of `debian_mirrors` that
  /// has them. Throws MachineError, with a remedy, if none does.
  void open(const Names& suites, Seconds timeout = download_timeout);
  /// Does the same for the suites' signed indexes alone, which are small, and gives up at the
  /// timeout. It shows whether `open` would work.
  void probe(const Names& suites, Seconds timeout);

  /// Runs apt-cache, and returns what it prints.
  [[nodiscard]] std::string query(const Names& arguments) const;
  /// Runs apt-get with arguments that make it download, and returns the packages' files.
  [[nodiscard]] std::vector<fs::path> download(const Names& arguments) const;

 private:
  [[nodiscard]] Command command(const std::string& program, const Names& arguments) const;
  void update(const Names& suites, const Names& options, Seconds timeout);

  fs::path folder_;
  std::string mirror_;
};

}  // namespace railyard
