#include "controller/system/namespaces.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <future>

#include "common/text.hpp"

namespace railyard {
namespace {

void mount_at(const fs::path& target, const std::string& source, const char* type,
              unsigned long flags = 0, const std::string& options = "") {
  fs::create_directories(target);
  check(mount(source.c_str(), target.c_str(), type, flags, options.c_str()),
        fmt::format("mount {} on {} for a node", source, target.string()));
}

void populate_dev(const fs::path& dev) {
  mount_at(dev, "tmpfs", "tmpfs");
  for (const std::string name : {"null", "zero", "full", "random", "urandom", "tty", "ptmx"}) {
    struct stat original{};
    check(stat(("/dev/" + name).c_str(), &original), "find /dev/" + name);
    check(mknod((dev / name).c_str(), original.st_mode, original.st_rdev), "make /dev/" + name);
  }
  mount_at(dev / "pts", "/dev/pts", nullptr, MS_BIND);
  mount_at(dev / "shm", "tmpfs", "tmpfs");
  fs::create_symlink("/proc/self/fd", dev / "fd");
}

void enter_private_root(const fs::path& tree) {
  check(mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr), "make a node's mounts private");
  // Relative paths keep the tree's name, which may hold commas or colons, out of the options.
  check(chdir(tree.c_str()), "enter " + tree.string());
  mount_at("mnt", "tmpfs", "tmpfs");
  fs::create_directory("mnt/upper");
  fs::create_directory("mnt/work");
  mount_at("mnt/root", "overlay", "overlay", 0, "lowerdir=.,upperdir=mnt/upper,workdir=mnt/work");
  check(chdir("mnt/root"), "enter a node's root");
  populate_dev("dev");
  mount_at("run", "tmpfs", "tmpfs");
  mount_at("tmp", "tmpfs", "tmpfs");
  mount_at("sys", "sysfs", "sysfs");
  mount_at("proc", "proc", "proc");
  check(syscall(SYS_pivot_root, ".", "."), "change a node's root");
  check(umount2(".", MNT_DETACH), "detach a node from the machine's files");
}

/// Only a process inside a PID namespace can mount the /proc that shows it.
bool become_first_process() {
  std::signal(SIGCHLD, SIG_IGN);  // Orphans then need no reaping.
  return mount("proc", "/proc", "proc", 0, nullptr) == 0;
}

}  // namespace

fs::path path_inside(pid_t pid, const fs::path& path) {
  return fmt::format("/proc/{}/root", pid) / path.relative_path();
}

bool write_sysctl(const std::string& name, const std::string& value) {
  const Fd file(open(("/proc/sys/" + name).c_str(), O_WRONLY | O_CLOEXEC));
  return file && write(file.get(), value.data(), value.size()) >= 0;
}

std::string read_sysctl(const std::string& name) {
  return std::string(trim(try_read_file("/proc/sys/" + name).value_or("")));
}

Container::Container(const fs::path& tree, const std::string& host_name,
                     const std::function<void()>& prepare) {
  Pipe lifeline = make_pipe();
  lifeline_ = std::move(lifeline.write);
  // A thread cannot return from these namespaces, so the work is done on a short-lived one.
  std::async(std::launch::async, [&] {
    check(unshare(CLONE_FS | CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWUTS | CLONE_NEWPID),
          "make a node's namespaces");
    umask(0);
    enter_private_root(tree);
    umask(S_IWGRP | S_IWOTH);
    check(sethostname(host_name.data(), std::min<std::size_t>(host_name.size(), HOST_NAME_MAX)),
          "name a node");
    prepare();
    // When `cat` reads the end of the lifeline and exits, the kernel kills the whole namespace.
    first_process_.emplace(
        Command{.argv = {"/bin/cat"}, .outlives_thread = true, .before_exec = become_first_process},
        Stdio{.in = lifeline.read.get()});
  }).get();
}

}  // namespace railyard
