#include "controller/input/containerlab/lab_folder.hpp"

#include <unistd.h>

#include <cstdlib>

namespace railyard {
namespace {

namespace fs = std::filesystem;

constexpr Bytes max_copied = 64_MiB;
constexpr std::size_t max_files = 16'384;

fs::path normal(const fs::path& path) {
  const fs::path result = path.lexically_normal();
  return result.has_filename() ? result : result.parent_path();
}

bool is_absolute(const std::string& path) { return path.starts_with('/') || path.starts_with('~'); }

bool is_below(const fs::path& path, const fs::path& folder) {
  return path.string().starts_with((folder / "").string());
}

bool is_kernel_interface(const fs::path& path) {
  return is_below(path / "", "/proc") || is_below(path / "", "/sys") || is_below(path / "", "/dev");
}

}  // namespace

LabFolder::LabFolder(const fs::path& folder)
    : folder_(normal(fs::absolute(folder / "."))), root_(folder_) {}

LabFolder::LabFolder(const LabFiles& files) : LabFolder(fs::path("/rendered")) {
  for (const auto& [path, file] : files) {
    by_handle_[handle_of(path)] = file;
  }
}

fs::path LabFolder::on_disk(const std::string& path) const {
  const char* home = std::getenv("HOME");
  return normal(path.starts_with('~') && home != nullptr ? fs::path(home + path.substr(1))
                                                         : folder_ / path);
}

bool LabFolder::exists(const std::string& path) const {
  std::error_code error;
  return fs::exists(on_disk(path), error);
}

std::string LabFolder::handle_of(const std::string& path) {
  const fs::path source = on_disk(path);
  if (is_absolute(path)) {
    return absolute_paths_folder + source.string();
  }
  while (!is_below(source, root_)) {
    root_ = root_.parent_path();
  }
  return source;
}

std::optional<std::string> LabFolder::copy(const std::string& path, const Place& place) {
  std::string handle = handle_of(path);
  if (by_handle_.contains(handle)) {
    return handle;
  }
  const fs::path source = on_disk(path);
  if (!exists(path)) {
    fail_at(place,
            "{} does not exist; create it, or correct the path, which is "
            "relative to the containerlab file",
            in_quotes(source.string()));
  }
  try {
    if (source != "/" && !is_kernel_interface(source) && copy_tree(source, handle)) {
      return handle;
    }
  } catch (const fs::filesystem_error&) {
    return std::nullopt;
  }
  return std::nullopt;
}

bool LabFolder::copy_tree(const fs::path& source, const std::string& handle) {
  std::map<std::string, fs::path> found;
  Bytes total = copied_;
  std::size_t count = by_handle_.size();
  const auto take = [&](const fs::path& file, const std::string& name) {
    if (by_handle_.contains(name)) {
      return true;
    }
    if (!fs::is_regular_file(file) || access(file.c_str(), R_OK) != 0) {
      return false;
    }
    found[name] = file;
    total += Bytes{fs::file_size(file)};
    return total <= max_copied && ++count <= max_files;
  };
  if (!fs::is_directory(source)) {
    if (!take(source, handle)) {
      return false;
    }
  } else {
    // Only files are stored, so an empty folder is kept by putting an empty file in it.
    if (fs::is_empty(source)) {
      by_handle_[handle + "/.keep"] = {};
    }
    for (const auto& entry : fs::recursive_directory_iterator(source)) {
      const std::string name = handle / entry.path().lexically_relative(source);
      if (entry.is_directory() && !entry.is_symlink()) {
        if (fs::is_empty(entry)) {
          by_handle_[name + "/.keep"] = {};
        }
      } else if (!take(entry, name)) {
        return false;
      }
    }
  }
  for (const auto& [name, file] : found) {
    const bool executable = (fs::status(file).permissions() & fs::perms::owner_exec) != fs::perms{};
    by_handle_[name] = {read_bytes(file, max_copied), executable};
  }
  copied_ = total;
  return true;
}

std::string LabFolder::text(const std::string& path, const Place& place) {
  const auto handle = copy(path, place);
  if (!handle || !by_handle_.contains(*handle)) {
    fail_at(place, in_quotes(path) + " is not a readable text file; correct the path");
  }
  return clean_text(by_handle_.at(*handle).content, on_disk(path));
}

std::string LabFolder::add(const std::string& path, std::string content) {
  std::string handle = handle_of(path);
  by_handle_[handle] = {std::move(content)};
  return handle;
}

std::string LabFolder::key(const std::string& handle) const {
  return handle.starts_with('/') ? fs::path(handle).lexically_relative(root_).string() : handle;
}

LabFiles LabFolder::files() const {
  LabFiles files;
  for (const auto& [handle, file] : by_handle_) {
    files[key(handle)] = file;
  }
  return files;
}

}  // namespace railyard
