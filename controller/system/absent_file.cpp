#include "controller/system/absent_file.hpp"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cstddef>
#include <future>

namespace railyard {
namespace {

/// Installs a seccomp filter that suspends each openat call of this thread and its children.
/// Returns the descriptor on which those calls are reported, and must be answered.
Fd report_opens() {
  std::array<sock_filter, 4> steps{{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                                    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 0, 1),
                                    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
                                    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)}};
  const sock_fprog program{steps.size(), steps.data()};
  return Fd(static_cast<int>(check(
      syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, &program),
      "watch a program's files")));
}

bool opens(const seccomp_notif& call, const std::string& path) {
  std::string asked(path.size() + 1, '?');
  const iovec here{asked.data(), asked.size()};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address in the other process.
  const iovec there{reinterpret_cast<void*>(call.data.args[1]), asked.size()};
  process_vm_readv(static_cast<pid_t>(call.pid), &here, 1, &there, 1, 0);
  return asked == path + '\0';
}

void answer_one(const Fd& listener, const std::string& path) {
  seccomp_notif call{};
  if (ioctl(listener.get(), SECCOMP_IOCTL_NOTIF_RECV, &call) < 0) {
    return;  // A signal interrupted the call, which will be made again.
  }
  if (opens(call, path)) {
    const Fd empty = make_memory_file();
    seccomp_notif_addfd gift{
        .id = call.id, .flags = SECCOMP_ADDFD_FLAG_SEND, .srcfd = static_cast<__u32>(empty.get())};
    if (ioctl(listener.get(), SECCOMP_IOCTL_NOTIF_ADDFD, &gift) >= 0) {
      return;
    }
  }
  seccomp_notif_resp proceed{.id = call.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
  ioctl(listener.get(), SECCOMP_IOCTL_NOTIF_SEND, &proceed);
}

}  // namespace

Finished run_with_empty_file(const std::string& path, const Command& command, Seconds timeout) {
  constexpr Seconds check_period{0.1};
  std::promise<Fd> listening;
  // A filter cannot be removed, so it goes on a thread that ends.
  auto finished = std::async(std::launch::async, [&] {
    try {
      listening.set_value(report_opens());
    } catch (const std::exception&) {
      listening.set_exception(std::current_exception());
      throw;
    }
    return run(command, "", timeout);
  });
  const Fd listener = listening.get_future().get();
  while (finished.wait_for(Seconds{}) != std::future_status::ready) {
    std::array watched{pollfd{listener.get(), POLLIN}};
    if (wait_for_events(watched, check_period) && (watched[0].revents & POLLIN) != 0) {
      answer_one(listener, path);
    }
  }
  return finished.get();
}

}  // namespace railyard
