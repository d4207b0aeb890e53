#include "controller/lab/sandbox/monitor.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <sys/socket.h>

#include <array>
#include <cstring>

#include "common/errors.hpp"

namespace railyard {
namespace {

void send_with_file(int socket, std::string text, int file) {
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof file)> control{};
  iovec data{text.data(), text.size()};
  msghdr message{.msg_iov = &data,
                 .msg_iovlen = 1,
                 .msg_control = control.data(),
                 .msg_controllen = control.size()};
  cmsghdr* header = CMSG_FIRSTHDR(&message);
  header->cmsg_len = CMSG_LEN(sizeof file);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(header), &file, sizeof file);
  check(sendmsg(socket, &message, MSG_NOSIGNAL), "speak to QEMU");
}

}  // namespace

std::string Monitor::read_some_in_time(int fd) {
  if (!wait_readable(fd, patience_)) {
    throw MachineError("QEMU did not answer in {}", patience_);
  }
  return read_some(fd).value_or("");
}

std::string Monitor::execute(const std::string& command, const std::string& arguments, int file) {
  const std::string request =
      fmt::format("{{\"execute\": \"{}\", \"arguments\": {}}}\n", command, arguments);
  if (file >= 0) {
    send_with_file(socket_.get(), request, file);
  } else {
    write_all(socket_.get(), request);
  }
  for (;;) {
    const auto end = unread_.find('\n');
    if (end == std::string::npos) {
      const std::string more = read_some_in_time(socket_.get());
      if (more.empty()) {
        throw MachineError("QEMU ended");
      }
      unread_ += more;
      continue;
    }
    // Other lines are the greeting, and events.
    const auto line = nlohmann::json::parse(unread_.substr(0, end), nullptr, false);
    unread_.erase(0, end + 1);
    if (line.contains("error")) {
      throw MachineError("QEMU refused {}: {}", command, line["error"].dump());
    }
    if (line.contains("return")) {
      return line["return"].dump();
    }
  }
}

void Monitor::greet() {
  if (!std::exchange(greeted_, true)) {
    execute("qmp_capabilities");
  }
}

Fd Monitor::migrate(const std::string& command) {
  execute("migrate-set-capabilities",
          R"({"capabilities": [{"capability": "x-ignore-shared", "state": true}]})");
  auto [ours, theirs] = make_socket_pair();
  execute("getfd", R"({"fdname": "state"})", theirs.get());
  execute(command, R"({"uri": "fd:state"})");
  return std::move(ours);
}

std::string Monitor::save_state() {
  greet();
  for (const Deadline deadline(patience_); status() == "running";) {
    if (deadline.passed()) {
      throw MachineError("the guest did not stop");
    }
  }
  const Fd stream = migrate("migrate");
  std::string state;
  for (std::string more; !(more = read_some_in_time(stream.get())).empty();) {
    state += more;
  }
  if (status() != "postmigrate") {
    throw MachineError("QEMU could not save the guest: " + execute("query-migrate"));
  }
  return state;
}

void Monitor::load_state(const std::string& state) {
  greet();
  const Fd stream = migrate("migrate-incoming");
  set_nonblocking(stream.get());
  const Deadline deadline(patience_);
  for (std::string rest = state; !rest.empty() || status() == "inmigrate";) {
    std::array writable{pollfd{stream.get(), POLLOUT}};
    if (deadline.passed() || (!rest.empty() && (!wait_for_events(writable, deadline.remaining()) ||
                                                !write_some(stream.get(), rest)))) {
      throw MachineError("QEMU did not take the snapshot");
    }
  }
}

std::string Monitor::status() {
  return nlohmann::json::parse(execute("query-status")).value("status", "");
}

void Monitor::resume() { execute("cont"); }

}  // namespace railyard
