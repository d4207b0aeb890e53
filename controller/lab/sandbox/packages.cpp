#include "controller/lab/sandbox/packages.hpp"

#include <fmt/core.h>

#include "common/errors.hpp"
#include "common/text.hpp"
#include "controller/system/process.hpp"

namespace railyard {
namespace {

constexpr Seconds download_timeout{3600};

/// Runs apt with this machine's sources, but with an empty list of installed packages, so that it
/// fetches every dependency. It writes only to `folder`.
class Apt {
 public:
  explicit Apt(fs::path folder) : folder_(std::move(folder)) {
    if (!find_program("apt-get") || !find_program("dpkg-deb")) {
      throw MachineError(
          "labs are built from Debian packages, and this machine has no apt-get: "
          "run Railyard on Debian 12 or later, or in a Debian container");
    }
    fs::create_directories(folder_ / "archives/partial");
    write_file(folder_ / "status", "");
    options_ = {"Dir::State::status=" + (folder_ / "status").string(),
                "Dir::Cache=" + folder_.string(),
                "Dir::Cache::archives=" + (folder_ / "archives").string(),
                "Debug::NoLocking=1",
                "APT::Install-Recommends=0",
                "APT::Sandbox::User=root",
                "Acquire::Retries=3"};
  }
  Apt(const Apt&) = delete;
  Apt& operator=(const Apt&) = delete;
  ~Apt() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }

  [[nodiscard]] Command command(std::vector<std::string> argv) const {
    for (const auto& option : options_) {
      argv.insert(argv.end(), {"-o", option});
    }
    return {.argv = std::move(argv), .env = {{"LC_ALL", "C"}}, .folder = folder_ / "archives"};
  }

  /// Runs `download` and unpacks what it fetched. If the machine's package lists are missing or
  /// stale, which only root could mend, it tries again with lists of its own.
  void fetch(const std::function<void()>& download, const fs::path& tree) {
    try {
      download();
    } catch (const MachineError&) {
      fs::create_directories(folder_ / "lists/partial");
      options_.push_back("Dir::State::lists=" + (folder_ / "lists").string());
      run(command({"apt-get", "-q", "update"}), "", download_timeout);
      try {
        download();
      } catch (const MachineError& error) {
        throw MachineError("cannot download packages; check that `apt-get update` works.\n{}",
                           error.what());
      }
    }
    for (const auto& entry : fs::directory_iterator(folder_ / "archives")) {
      if (entry.path().extension() == ".deb") {
        run_checked({{"dpkg-deb", "-x", entry.path(), tree}}, "", download_timeout);
      }
    }
  }

 private:
  fs::path folder_;
  std::vector<std::string> options_;
};

void move_into(const fs::path& from, const fs::path& to) {
  fs::create_directories(to);
  for (const auto& entry : std::vector(fs::directory_iterator(from), {})) {
    const fs::path target = to / entry.path().filename();
    if (fs::is_directory(entry.symlink_status())) {
      move_into(entry, target);
    } else if (!entry.is_symlink() || !fs::exists(fs::symlink_status(target))) {
      fs::rename(entry, target);
    }
  }
  fs::remove_all(from);
}

/// Packages name both /lib and /usr/lib, and expect the two to be one folder.
void merge_usr(const fs::path& tree) {
  for (const std::string name : {"bin", "sbin", "lib", "lib64"}) {
    if (fs::is_directory(fs::symlink_status(tree / name))) {
      move_into(tree / name, tree / "usr" / name);
    }
    fs::remove(tree / name);
    fs::create_symlink("usr/" + name, tree / name);
  }
}

/// The guest unpacks every byte at each start. Perl's library stays, as lldpd is linked with it.
void prune(const fs::path& tree) {
  for (const auto* path :
       {"usr/share/doc", "usr/share/man", "usr/share/info", "usr/share/locale", "usr/share/perl",
        "usr/share/perl5", "usr/share/lintian", "usr/share/bash-completion", "usr/bin/perl"}) {
    fs::remove_all(tree / path);
  }
  for (const auto& entry : std::vector(fs::recursive_directory_iterator(tree / "usr"), {})) {
    const std::string name = entry.path().filename();
    if (name == "gconv" || name == "perl" || name == "perl-base" || name.starts_with("perl5")) {
      fs::remove_all(entry);
    }
  }
}

std::string newest_kernel_package(const Apt& apt) {
  for (const auto* family : {"linux-image-6.12-amd64", "linux-image-amd64"}) {
    for (const auto& word : split(run(apt.command({"apt-cache", "depends", family})).out, '\n')) {
      if (trim(word).starts_with("Depends: linux-image-")) {
        return split(word, ' ').back();
      }
    }
  }
  throw MachineError("apt knows no package linux-image-amd64; the sandbox needs Debian on x86-64");
}

}  // namespace

void unpack_with_dependencies(const std::vector<std::string>& packages, const fs::path& tree) {
  Apt apt(tree.string() + ".apt");
  std::vector<std::string> argv{"apt-get", "-qy", "--download-only", "install"};
  argv.insert(argv.end(), packages.begin(), packages.end());
  apt.fetch([&] { run_checked(apt.command(argv), "", download_timeout); }, tree);
  merge_usr(tree);
  prune(tree);
}

void unpack_kernel_package(const fs::path& tree) {
  Apt apt(tree.string() + ".apt");
  apt.fetch(
      [&] {
        run_checked(apt.command({"apt-get", "-q", "download", newest_kernel_package(apt)}), "",
                    download_timeout);
      },
      tree);
  merge_usr(tree);
}

std::string recipe_key(const std::string& name, const std::vector<std::string>& ingredients) {
  const std::string recipe =
      try_read_file("/etc/os-release").value_or("") + join(ingredients, "\n");
  return fmt::format("{}-{:08x}", name, stable_hash(recipe) >> 32U);
}

}  // namespace railyard
