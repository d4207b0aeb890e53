#include "benchmarks/support/timed_run.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <set>

#include "common/errors.hpp"
#include "common/text.hpp"

namespace railyard {
namespace {

/// Processes come and go as they are read, so nothing here minds an error.
std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code gone;
  for (fs::directory_iterator entry(folder, gone); entry != fs::directory_iterator();
       entry.increment(gone)) {
    entries.push_back(*entry);
  }
  return entries;
}

/// The process's folder under /proc, and its children's.
std::vector<fs::path> family_of(pid_t pid) {
  std::vector family{fs::path("/proc") / std::to_string(pid)};
  for (const fs::path& thread : entries_of(family.front() / "task")) {
    for (const auto& child : split(try_read_file(thread / "children").value_or(""), ' ')) {
      family.push_back(fs::path("/proc") / child);
    }
  }
  return family;
}

Seconds cpu_of(pid_t pid) {
  constexpr std::size_t first_time = 11;  // Its own two times, then those of children that ended.
  double ticks = 0;
  for (const fs::path& process : family_of(pid)) {
    const std::string stat = try_read_file(process / "stat").value_or("");
    const auto fields = split(stat.substr(stat.rfind(')') + 1), ' ');
    for (std::size_t i = first_time; i < std::min(first_time + 4, fields.size()); ++i) {
      ticks += std::stod(fields[i]);
    }
  }
  return Seconds{ticks / static_cast<double>(sysconf(_SC_CLK_TCK))};
}

Bytes memory_of(pid_t pid) {
  constexpr std::uint64_t block_size = 512;
  Bytes total;
  std::set<std::pair<dev_t, ino_t>> counted;
  for (const fs::path& process : family_of(pid)) {
    const std::string status = try_read_file(process / "status").value_or("");
    total += size_labelled("RssAnon:", status).value_or(Bytes{});
    auto files = entries_of(process / "fd");
    files.push_back(process / "exe");
    for (const fs::path& path : files) {
      if (struct stat file{};
          stat(path.c_str(), &file) == 0 && counted.emplace(file.st_dev, file.st_ino).second) {
        total += {static_cast<std::uint64_t>(file.st_blocks) * block_size};
      }
    }
  }
  return total;
}

}  // namespace

Elapsed operator-(Elapsed later, Elapsed earlier) {
  return {later.wall - earlier.wall, later.cpu - earlier.cpu};
}

Elapsed TimedRun::at(std::string_view text) const {
  for (const auto& [line, elapsed] : progress) {
    if (line.find(text) != std::string::npos) {
      return elapsed;
    }
  }
  throw MachineError("railyard never said \"{}\":\n{}", text, last_lines(finished.err, 20));
}

nlohmann::json TimedRun::document() const {
  auto parsed = nlohmann::json::parse(finished.out, nullptr, false);
  if (parsed.is_discarded()) {
    throw MachineError("railyard ended with status {}:\n{}", finished.status,
                       last_lines(finished.err, 20));
  }
  return parsed;
}

TimedRun time_railyard(std::vector<std::string> arguments, std::map<std::string, std::string> env,
                       const fs::path& program) {
  constexpr Seconds sampling_period{0.25};
  fmt::print(stderr, "railyard {}\n", join(arguments, " "));
  arguments.insert(arguments.begin(), program);
  const Fd output = make_memory_file();
  Pipe messages = make_pipe();
  const auto start = std::chrono::steady_clock::now();
  Process railyard({std::move(arguments), std::move(env)},
                   {.out = output.get(), .err = messages.write.get()});
  messages.write.close();
  TimedRun timed;
  const auto now = [&] {
    return Elapsed{std::chrono::steady_clock::now() - start, cpu_of(railyard.pid())};
  };
  for (;;) {
    timed.peak_memory = std::max(timed.peak_memory, memory_of(railyard.pid()));
    if (wait_readable(messages.read.get(), sampling_period)) {
      const std::string more = read_some(messages.read.get()).value_or("");
      if (more.empty()) {
        break;
      }
      timed.progress.emplace_back(more, now());
      timed.finished.err += more;
    }
  }
  timed.total = now();
  timed.finished.status = railyard.wait(default_command_timeout).value();
  timed.finished.out = read_memory_file(output);
  return timed;
}

fs::path scratch_folder(const std::string& benchmark) {
  return own_program().parent_path().parent_path() / ("bench-" + benchmark);
}

}  // namespace railyard
