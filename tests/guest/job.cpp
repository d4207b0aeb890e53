#include "tests/guest/job.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>

#include "common/text.hpp"
#include "trafficgen/transport/socket.hpp"

namespace railyard::traffic {
namespace {

/// Far below the ranks' default deadline, so a rank that only gives up at its deadline fails a
/// test.
constexpr int patience_ms = 60'000;

}  // namespace

bool has_soft_roce() { return std::getenv("RAILYARD_TEST_SOFT_ROCE") != nullptr; }

std::string trafficgen_path() {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename("railyard-trafficgen");
}

std::string free_rendezvous() {
  const Fd socket = make_tcp_socket(AF_INET);
  check(-Endpoint::parse("127.0.0.1")->bind(socket), "find a free port");
  return Endpoint::local_end(socket).text();
}

Child::Child(const std::string& command) {
  std::vector<std::string> words = split(command, ' ');
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  auto input = make_pipe();
  auto output = make_pipe();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input.read.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.write.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.write.get(), STDERR_FILENO);
  errno = posix_spawnp(&process_, argv[0], &actions, nullptr, argv.data(), environ);
  const int result = -errno;
  posix_spawn_file_actions_destroy(&actions);
  check(result, "run " + words[0]);
  input_ = std::move(input.write);
  reader_ = std::move(output.read);
}

Child::~Child() {
  if (!exit_code_) {
    signal(SIGKILL);
    waitpid(process_, nullptr, 0);
  }
}

bool Child::read_more() {
  pollfd readable{reader_.get(), POLLIN, 0};
  if (poll(&readable, 1, patience_ms) != 1) {
    throw std::runtime_error("a process hangs, after: " + output_);
  }
  std::array<char, 4096> block{};
  const ssize_t count = read(reader_.get(), block.data(), block.size());
  output_.append(block.data(), std::max<ssize_t>(count, 0));
  return count > 0;
}

void Child::await_output(const std::string& text) {
  while (output_.find(text) == std::string::npos) {
    if (!read_more()) {
      throw std::runtime_error(fmt::format("no \"{}\" in: {}", text, output_));
    }
  }
}

int Child::await_exit() {
  if (!exit_code_) {
    while (read_more()) {
    }
    int status = 0;
    waitpid(process_, &status, 0);
    exit_code_ = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
  }
  return *exit_code_;
}

void Child::write_line() const { check(static_cast<int>(write(input_.get(), "\n", 1)), "write"); }

void Child::signal(int number) const { kill(process_, number); }

Job::Job(int ranks, const std::string& flags, const RankFlags& rank_flags) {
  const std::string rendezvous = free_rendezvous();
  for (int rank = ranks - 1; rank >= 0; --rank) {
    ranks_.push_back(std::make_unique<Child>(
        fmt::format("{0} --rank {1} --name n{1} --ranks {2} --rendezvous {3} {4} {5}",
                    trafficgen_path(), rank, ranks, rendezvous, flags, rank_flags(rank))));
  }
}

void Job::pass_gate(int iteration, const std::function<void()>& action) {
  rank(0).await_output(fmt::format("iteration {}\n", iteration));
  action();
  rank(0).write_line();
}

std::vector<int> Job::exit_codes() {
  std::vector<int> codes(ranks_.size());
  for (int number = 0; number < std::ssize(codes); ++number) {
    codes[number] = rank(number).await_exit();
  }
  return codes;
}

nlohmann::json Job::report() {
  rank(0).await_exit();
  rank(0).await_output("{\"format\"");
  const std::string& output = rank(0).output();
  return nlohmann::json::parse(output.substr(output.find("{\"format\"")));
}

}  // namespace railyard::traffic
