// Whole files, locks, and the folders where Railyard keeps things.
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
/// Makes the folders on the way. A reader sees the old content or the new, never half of it.
void write_file(const fs::path& path, std::string_view content, bool executable = false);

fs::path cache_folder();
fs::path state_folder();
/// Gives the cache entry `name`, which `build` first fills if it is missing. Only whole entries
/// appear, and of two processes that want one, the second waits for the first.
fs::path cached(const std::string& name, const std::function<void(const fs::path&)>& build);

/// Looks on PATH, and in the sbin folders that an ordinary user's PATH leaves out.
std::optional<fs::path> find_program(const std::string& name);
/// Throws MachineError, naming the Debian package to install.
fs::path require_program(const std::string& name, const std::string& package);
fs::path own_program();
/// One of Railyard's other programs, which lie beside the running one.
fs::path sibling_program(const std::string& name);

}  // namespace railyard
