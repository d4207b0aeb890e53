#include "controller/lab/launch/lab_record.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>

#include "common/errors.hpp"
#include "common/text.hpp"
#include "controller/lab/agent/nodes/launcher.hpp"
#include "controller/lab/agent/ports/rdma_devices.hpp"

namespace railyard {
namespace {

constexpr const char* host_mark = "on-host";

/// Lock files are kept outside the labs' folders and are never deleted. Otherwise two processes
/// could each lock a different file of the same name.
fs::path lock_file(const std::string& name) { return state_folder() / "locks" / name; }

struct flock whole_file() { return {.l_type = F_WRLCK, .l_whence = SEEK_SET}; }

}  // namespace

fs::path lab_folder(const std::string& name) { return state_folder() / "labs" / name; }

fs::path lab_socket(const std::string& name) { return lab_folder(name) / "socket"; }

fs::path lab_log(const std::string& name) { return lab_folder(name) / "log"; }

std::vector<std::string> recorded_labs() {
  std::vector<std::string> names;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(state_folder() / "labs", absent)) {
    names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

std::string choose_lab(const std::string& wanted) {
  const auto names = recorded_labs();
  if (names.empty()) {
    throw InputError(
        "no lab is up: start one with `railyard up LAB` (a lab started with sudo needs sudo here "
        "too)");
  }
  if (wanted.empty() && names.size() > 1) {
    throw InputError("several labs are up ({}): pick one with --lab NAME", join(names, ", "));
  }
  if (!wanted.empty() && !contains(names, wanted)) {
    throw InputError("--lab: no lab \"{}\" is up: {}", wanted, suggest(wanted, names));
  }
  return wanted.empty() ? names.front() : wanted;
}

std::optional<pid_t> lab_owner(const std::string& name) {
  const Fd file(open(lock_file(name).c_str(), O_RDWR | O_CLOEXEC));
  auto lock = whole_file();
  if (file && fcntl(file.get(), F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK) {
    return lock.l_pid;
  }
  return std::nullopt;
}

void check_lab_name(const std::string& name) {
  constexpr std::size_t longest = 64;
  const auto is_plain = [](unsigned char letter) { return std::isalnum(letter) != 0; };
  const auto is_allowed = [&](unsigned char letter) {
    return is_plain(letter) || letter == '-' || letter == '_' || letter == '.';
  };
  if (name.empty() || name.size() > longest || !is_plain(name.front()) ||
      !std::ranges::all_of(name, is_allowed)) {
    throw InputError(
        "\"{}\" cannot name a lab: give --lab a name of up to {} letters, digits, "
        "\"-\", \"_\" and \".\"",
        name, longest);
  }
}

LabRecord::LabRecord(std::string name, bool on_host) : name_(std::move(name)) {
  fs::create_directories(lock_file(name_).parent_path());
  lock_ = open_file(lock_file(name_), O_RDWR | O_CREAT);
  if (const auto lock = whole_file(); fcntl(lock_.get(), F_SETLK, &lock) < 0) {
    throw InputError(
        "a lab named \"{0}\" is already up: end it with `railyard down --lab {0}`, or "
        "give this one "
        "another name with --lab",
        name_);
  }
  remove_leftovers();
  fs::create_directories(lab_folder(name_));
  // Whoever can reach the socket can run commands in the lab.
  fs::permissions(lab_folder(name_), fs::perms::owner_all);
  if (on_host) {
    write_file(lab_folder(name_) / host_mark, "");
  }
}

LabRecord::~LabRecord() {
  try {
    if (!keep_) {
      remove_leftovers();
    }
  } catch (const std::exception& error) {
    show_warning(fmt::format("{}\nRun `railyard down --lab {}` to try again", error.what(), name_));
  }
}

void LabRecord::remove_leftovers() {
  if (fs::exists(lab_folder(name_) / host_mark)) {
    remove_containers(name_, lab_folder(name_));
    remove_shadow_ports(name_);
  }
  fs::remove_all(lab_folder(name_));
}

}  // namespace railyard
