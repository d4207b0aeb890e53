#include "controller/sandbox/sandbox.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "common/text.hpp"
#include "controller/protocol/multiplexer.hpp"
#include "controller/sandbox/images.hpp"
#include "controller/sandbox/pacer.hpp"

namespace railyard {
namespace {

constexpr std::size_t console_lines_shown = 60;  // Enough for a kernel panic with its trace.

/// How long the guest may go without a heartbeat, on the wall clock.
Seconds patience() {
  const char* setting = std::getenv("RAILYARD_SANDBOX_TIMEOUT");
  try {
    return parse_time(setting == nullptr ? "5min" : setting);
  } catch (const InputError& error) {
    throw InputError(fmt::format("RAILYARD_SANDBOX_TIMEOUT: {}", error.what()));
  }
}

Bytes guest_memory(const SandboxOptions& options, const Fd& initramfs) {
  struct stat file{};
  check(fstat(initramfs.get(), &file), "measure the guest's image");
  // The image and its unpacked files are both in memory during the boot.
  const Bytes needed = options.memory + Bytes{2 * static_cast<std::uint64_t>(file.st_size)};
  const Bytes installed{
      static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))};
  if (needed > installed) {
    throw MachineError(fmt::format(
        "this lab needs {} of memory and the machine has {}: use smaller sizes or fewer hosts",
        to_string(needed), to_string(installed)));
  }
  return needed;
}

std::string kernel_arguments(const SandboxOptions& options) {
  // Without address randomisation QEMU translates each library once, not once for each process.
  return fmt::format(
      "console=ttyS0 quiet panic=-1 oops=panic nokaslr norandmaps mitigations=off init_on_alloc=0 "
      "no_timer_check tsc=reliable nowatchdog cryptomgr.notests audit=0 security= lsm=capability "
      "ib_core.netns_mode={}",
      options.share_rdma_devices ? 1 : 0);
}

Command qemu_command(const SandboxOptions& options, const Fd& initramfs, const Fd& line) {
  return {.argv = {require_program("qemu-system-x86_64", "qemu-system-x86"), "-nodefaults",
                   "-no-user-config", "-no-reboot", "-display", "none", "-nic", "none",
                   // With ERMS the guest copies memory a byte at a time, each an instruction.
                   "-accel", "tcg", "-cpu", "max,erms=off,la57=off", "-smp", "1", "-m",
                   std::to_string(guest_memory(options, initramfs).count >> 20U),
                   // One instruction is one nanosecond, and idle time is skipped.
                   "-icount", "shift=0,sleep=off", "-rtc", "base=2026-01-01,clock=vm", "-seed", "1",
                   "-kernel", guest_kernel() / "vmlinuz", "-initrd",
                   fmt::format("/dev/fd/{}", initramfs.get()), "-append", kernel_arguments(options),
                   "-serial", "stdio", "-chardev", fmt::format("socket,id=agent,fd={}", line.get()),
                   "-device", "virtio-serial-pci,max_ports=2", "-device",
                   "virtserialport,chardev=agent,nr=1"},
          .inherit = {initramfs.get(), line.get()}};
}

}  // namespace

Sandbox::Sandbox(const SandboxOptions& options) {
  patience();
  require_program("qemu-system-x86_64", "qemu-system-x86");
  const Fd initramfs = build_initramfs(options.contents);
  auto [ours, theirs] = make_socket_pair();
  show_progress("booting the sandbox");
  qemu_.emplace(qemu_command(options, initramfs, theirs),
                Stdio{.out = console_.get(), .err = console_.get()});
  set_nonblocking(wake_.read.get());
  supervisor_ = std::thread(&Sandbox::supervise, this, std::move(ours), options.paced);
}

Sandbox::~Sandbox() {
  stopping_ = true;
  wake_.write.close();
  supervisor_.join();
}

void Sandbox::attach(Fd socket) {
  const std::scoped_lock lock(mutex_);
  if (fate_.empty()) {
    arrivals_.push_back(std::move(socket));
    write_all(wake_.write.get(), "!");
  }
}

std::vector<Fd> Sandbox::take_arrivals() {
  const std::scoped_lock lock(mutex_);
  read_some(wake_.read.get());
  return std::exchange(arrivals_, {});
}

void Sandbox::supervise(Fd line, bool paced) {
  Pacer pacer(paced, patience());
  Multiplexer multiplexer(std::move(line),
                          {.on_heartbeat = [&](Heartbeat beat) { pacer.hear(beat); }});
  std::string fate = "the sandbox's guest died";
  bool frozen = false;
  for (auto last = std::chrono::steady_clock::now(); !stopping_;) {
    const auto sent_before = multiplexer.frames_sent();
    if (!multiplexer.pump(pacer.next_check(), wake_.read.get())) {
      break;
    }
    for (auto& socket : take_arrivals()) {
      multiplexer.attach(std::move(socket));
    }
    const auto now = std::chrono::steady_clock::now();
    pacer.advance(now - std::exchange(last, now), multiplexer.has_connections(),
                  multiplexer.frames_sent() != sent_before);
    if (pacer.hung()) {
      fate = fmt::format(
          "the sandbox's guest hung: it gave no sign of life for {} (on a very slow machine, "
          "raise RAILYARD_SANDBOX_TIMEOUT)",
          to_string(patience()));
      break;
    }
    // The guest's clock counts instructions, so stopping the process stops its time.
    if (frozen != pacer.frozen()) {
      frozen = !frozen;
      qemu_->signal(frozen ? SIGSTOP : SIGCONT);
    }
  }
  qemu_->signal(SIGKILL);
  const std::scoped_lock lock(mutex_);
  fate_ = fate;
  arrivals_.clear();
}

std::string Sandbox::cause_of_loss() {
  const std::scoped_lock lock(mutex_);
  const std::string console = last_lines(read_memory_file(console_), console_lines_shown);
  return fmt::format(
      "{}. Run `railyard doctor`; removing {} rebuilds the guest. The end of its console:\n{}",
      fate_.empty() ? "the sandbox's agent hung up" : fate_, cache_folder().string(),
      console.empty() ? "(nothing)" : console);
}

}  // namespace railyard
