// Compares railyard-trafficgen with ib_write_bw and Open MPI. The program starts itself again
// inside a sandbox, and measures there.
#include <CLI/CLI.hpp>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "benchmarks/peers/sections.hpp"
#include "benchmarks/support/harness.hpp"
#include "common/errors.hpp"
#include "controller/system/fd.hpp"
#include "controller/system/files.hpp"

namespace railyard::peers {
namespace {

const std::vector<std::string> all_parts{"send_recv", "all_reduce", "all_to_all", "memory",
                                         "reduction"};

Bytes parse_size(const std::string& text) {
  try {
    const Bytes size = parse_bytes(text);
    if (size < 1_KiB || size > 16_MiB || size.count % (1_KiB).count != 0) {
      throw InputError("{} will not do: give whole KiB, from 1KiB to 16MiB", text);
    }
    return size;
  } catch (const InputError& error) {
    throw InputError("--size: {}", error.what());
  }
}

[[noreturn]] void enter_sandbox(std::span<char*> arguments) {
  std::vector<std::string> words{sibling_program("railyard"), "sandbox", "--package",
                                 "openmpi-bin"};
  for (const fs::path& program :
       {fs::path(WITH_SWITCH), own_program(), sibling_program("benchmark-peers-mpi")}) {
    words.insert(words.end(), {"--copy", program});
  }
  words.insert(words.end(), {"--", "with-switch", own_program().filename()});
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  execv(argv.front(), argv.data());
  throw_errno("start railyard");
}

void measure(const std::vector<std::string>& parts, Choices choices) {
  const auto wanted = [&](const std::string& part) { return std::ranges::count(parts, part) > 0; };
  if (wanted("send_recv")) {
    compare_with_raw_verbs(choices);
  }
  for (const char* name : {"all_reduce", "all_to_all"}) {
    if (wanted(name)) {
      choices.collectives.push_back(traffic::parse_collective(name));
    }
  }
  if (!choices.collectives.empty()) {
    compare_with_open_mpi(choices);
  }
  if (wanted("memory")) {
    show_memory();
  }
  if (wanted("reduction")) {
    show_reduction();
  }
}

int run_benchmark(int argc, char** argv) {
  std::vector<std::string> parts = all_parts;
  std::string size = "1MiB";
  Choices choices{.ranks = {4, 8}};
  CLI::App app("Runs railyard-trafficgen beside ib_write_bw and Open MPI", "scripts/bench peers");
  app.add_option("PART", parts, "What to measure (default: all)")->check(CLI::IsMember(all_parts));
  app.add_option("--ranks", choices.ranks, "For the collectives (default: 4,8)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember({2, 4, 8}));
  app.add_option("--size", size, "As nccl-tests counts it (default: 1MiB)");
  app.add_flag("--quick", choices.quick, "Do not search Open MPI's algorithms and protocols");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : static_cast<int>(ExitCode::bad_input);
  }
  choices.size = parse_size(size);
  if (std::getenv("RAILYARD_BENCH_SWITCH") == nullptr) {
    enter_sandbox({argv + 1, argv + argc});
  }
  measure(parts, choices);
  return 0;
}

}  // namespace
}  // namespace railyard::peers

int main(int argc, char** argv) {
  return railyard::exit_code_of([&] { return railyard::peers::run_benchmark(argc, argv); });
}
