// These functions read and write whole files, and find the folders and programs that Railyard
// needs. Several Railyard processes may run at once, and any of them may be killed, so files and
// cache entries are written under another name and renamed when they are complete.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "common/posix/descriptor.hpp"

namespace railyard {

namespace fs = std::filesystem;

/// Throws MachineError if the file cannot be opened.
std::string read_file(const fs::path& path);
/// Writes the file, and creates any missing parent folders. A reader sees either the old content or
/// the new, never a part of it.
void write_file(const fs::path& path, std::string_view content, bool executable = false);

/// Returns $XDG_CACHE_HOME/railyard, which is ~/.cache/railyard by default.
fs::path cache_folder();
/// Returns $XDG_STATE_HOME/railyard, which is ~/.local/state/railyard by default.
fs::path state_folder();
/// Returns the path of the folder `name` in the cache. If it is missing, `build` is first called to
/// fill an empty folder. If two processes want the same entry, one builds it while the other waits.
fs::path cached(const std::string& name, const std::function<void(const fs::path&)>& build);

/// Looks for a program on PATH, and in the sbin folders that an ordinary user's PATH leaves out.
std::optional<fs::path> find_program(const std::string& name);
/// Finds a program, or throws a MachineError that tells the user to install the Debian `package`.
fs::path require_program(const std::string& name, const std::string& package);
fs::path own_program();
/// Returns the path of another of Railyard's programs, which share the running program's folder.
fs::path sibling_program(const std::string& name);

}  // namespace railyard
