#include "controller/lab/sandbox/packages.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <vector>

#include "common/errors.hpp"
#include "common/lists.hpp"
#include "controller/lab/sandbox/apt.hpp"
#include "controller/system/process.hpp"

namespace railyard {
namespace {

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
        "usr/share/perl5", "usr/share/lintian", "usr/share/bash-completion", "usr/bin/perl",
        "usr/share/common-licenses", "usr/share/bug", "usr/share/zsh"}) {
    fs::remove_all(tree / path);
  }
  for (const auto& entry : std::vector(fs::recursive_directory_iterator(tree / "usr"), {})) {
    const std::string name = entry.path().filename();
    if (name == "gconv" || name == "perl" || name == "perl-base" || name.starts_with("perl5")) {
      fs::remove_all(entry);
    }
  }
}

/// The tree may be installed for every user, so it must hold no private or set-user-ID file.
void make_modes_plain(const fs::path& tree) {
  for (const auto& entry : fs::recursive_directory_iterator(tree)) {
    if (!entry.is_symlink()) {
      const bool runs = (entry.status().permissions() & fs::perms::owner_exec) != fs::perms::none;
      fs::permissions(entry, static_cast<fs::perms>(runs ? 0755 : 0644));
    }
  }
}

void unpack_packages(const std::vector<fs::path>& files, const fs::path& folder) {
  constexpr Seconds patience{1200};
  const fs::path tree = folder / "tree";
  Names rows;
  for (const fs::path& file : files) {
    run_checked({{"dpkg-deb", "-x", file, tree}}, "", patience);
    rows.push_back(run_checked(
        {{"dpkg-deb", "--show", "--showformat",
          R"(${Package}\t${Version}\t${source:Package}\t${source:Version}\t${Built-Using}\n)",
          file}}));
  }
  merge_usr(tree);
  make_modes_plain(tree);
  write_file(folder / "packages.tsv",
             "package\tversion\tsource\tsource version\talso built from\n" + join(rows, ""));
  for (const std::string& row : rows) {
    const std::string name = row.substr(0, row.find('\t'));
    // A package's folder may be a link to that of another package from the same source.
    if (const auto text = try_read_file(tree / "usr/share/doc" / name / "copyright")) {
      write_file(folder / "licences" / name / "copyright", *text);
    }
  }
  if (const fs::path common = tree / "usr/share/common-licenses"; fs::exists(common)) {
    move_into(common, folder / "licences/common-licenses");
  }
}

const char* suite_of(Kernel kernel) {
  return kernel == Kernel::backports ? backports_suite : guest_suite;
}

/// Returns the packages with a version in their names that the kernel's metapackage stands for.
/// Older kernels come as one, and newer ones are split into an image, modules and indexes.
/// Throws MachineError if there are none, or if the kernel from backports is too old.
Names newest_kernel_packages(const Apt& apt, Kernel kernel) {
  constexpr auto oldest_backport = "7.1";
  Names packages;
  for (const auto& line :
       split(apt.query({"depends", "--recurse", "--important", "linux-image-amd64"}), '\n')) {
    const auto digit = line.find_first_of("0123456789");
    if (digit != std::string::npos &&
        contains({"linux-image-", "linux-binary-", "linux-modules-", "linux-base-"},
                 line.substr(0, digit))) {
      packages.push_back(line);
    }
  }
  constexpr auto remedy =
      "name a mirror that is complete and up to date in RAILYARD_MIRROR, or install the package "
      "railyard-guest";
  if (packages.empty()) {
    throw MachineError("the mirror's {} has no linux-image-amd64: {}", suite_of(kernel), remedy);
  }
  const std::string release = packages[0].substr(packages[0].find_first_of("0123456789"));
  if (kernel == Kernel::backports && strverscmp(release.c_str(), oldest_backport) < 0) {
    throw MachineError("the newest kernel in the mirror's {} is {}, and labs need {} or later: {}",
                       suite_of(kernel), release, oldest_backport, remedy);
  }
  return packages;
}

}  // namespace

void unpack_with_dependencies(const Names& packages, const fs::path& folder,
                              const Names& unwanted) {
  Apt apt(folder / "apt", unwanted);
  apt.open({guest_suite});
  Names arguments{"--yes", "--download-only", "install", "--"};
  append(arguments, packages);
  unpack_packages(apt.download(arguments), folder);
  prune(folder / "tree");
}

void unpack_kernel_packages(Kernel kernel, const fs::path& folder) {
  Apt apt(folder / "apt");
  apt.open({suite_of(kernel)});
  const Names packages = newest_kernel_packages(apt, kernel);
  Names arguments{"download"};
  append(arguments, packages);
  unpack_packages(apt.download(arguments), folder);
}

void check_mirror() {
  constexpr Seconds patience{40};
  Apt apt(cache_folder() / fmt::format("mirror-check.{}.part", getpid()));
  apt.probe({guest_suite}, patience);
  apt.open({backports_suite}, patience);
  newest_kernel_packages(apt, Kernel::backports);
}

std::string recipe_key(const std::string& name, const Names& ingredients) {
  return fmt::format("{}-{}-{:08x}", name, guest_suite,
                     stable_hash(join(ingredients, "\n")) >> 32U);
}

}  // namespace railyard
