#include "controller/system/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstdlib>

#include "common/errors.hpp"
#include "common/text.hpp"
#include "controller/system/fd.hpp"

namespace railyard {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

fs::path xdg_folder(const char* name, const char* under_home) {
  if (!variable(name).empty()) {
    return fs::absolute(variable(name)) / "railyard";
  }
  if (variable("HOME").empty()) {
    throw MachineError("neither {0} nor HOME is set: set {0} to a writable folder", name);
  }
  return fs::path(variable("HOME")) / under_home / "railyard";
}

}  // namespace

std::string read_file(const fs::path& path) {
  auto content = try_read_file(path);
  if (!content) {
    throw_errno("read " + path.string());
  }
  return std::move(*content);
}

void write_file(const fs::path& path, std::string_view content, bool executable) {
  const fs::path draft = fmt::format("{}.{}.part", path.string(), getpid());
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  try {
    write_all(open_file(draft, O_WRONLY | O_CREAT | O_TRUNC).get(), content);
    if (executable) {
      fs::permissions(draft, static_cast<fs::perms>(0755));
    }
    check(rename(draft.c_str(), path.c_str()), "rename " + draft.string());
  } catch (const Error& error) {
    fs::remove(draft, ignored);
    throw MachineError("{}: not saved: {}; check the folder's permissions and free space",
                       path.string(), error.what());
  }
}

fs::path cache_folder() { return xdg_folder("XDG_CACHE_HOME", ".cache"); }

fs::path state_folder() { return xdg_folder("XDG_STATE_HOME", ".local/state"); }

fs::path cached(const std::string& name, const std::function<void(const fs::path&)>& build) {
  fs::path entry = cache_folder() / name;
  if (fs::exists(entry)) {
    return entry;
  }
  std::error_code error;
  if (fs::create_directories(cache_folder(), error); error) {
    throw MachineError("cannot make {}: {}; set XDG_CACHE_HOME to a writable folder",
                       cache_folder().string(), error.message());
  }
  const Fd lock = open_file(entry.string() + ".lock", O_RDWR | O_CREAT);
  check(flock(lock.get(), LOCK_EX), "lock the cache");
  if (!fs::exists(entry)) {
    const fs::path draft = entry.string() + ".part";
    fs::remove_all(draft);
    try {
      fs::create_directory(draft);
      build(draft);
      fs::rename(draft, entry);
    } catch (const std::runtime_error& failure) {
      const bool full = fs::space(cache_folder(), error).available < (256_MiB).count;
      fs::remove_all(draft, error);
      if (!full) {
        throw;
      }
      throw MachineError("{}\nThe disk of {} is full: free 1 GiB there, or set XDG_CACHE_HOME",
                         failure.what(), cache_folder().string());
    }
  }
  return entry;
}

std::optional<fs::path> find_program(const std::string& name) {
  for (const auto& folder : split(variable("PATH") + ":/usr/sbin:/sbin", ':')) {
    const fs::path candidate = fs::path(folder) / name;
    if (access(candidate.c_str(), X_OK) == 0 && !fs::is_directory(candidate)) {
      return fs::absolute(candidate);
    }
  }
  return std::nullopt;
}

fs::path require_program(const std::string& name, const std::string& package) {
  if (auto program = find_program(name)) {
    return *program;
  }
  throw MachineError("{} is not installed: run `sudo apt-get install {}`", name, package);
}

fs::path own_program() { return fs::read_symlink("/proc/self/exe"); }

fs::path sibling_program(const std::string& name) {
  fs::path program = own_program().parent_path() / name;
  if (!fs::exists(program)) {
    throw MachineError("{} is missing: build or install Railyard again", program.string());
  }
  return program;
}

}  // namespace railyard
