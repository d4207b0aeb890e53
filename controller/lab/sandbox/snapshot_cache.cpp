#include "controller/lab/sandbox/snapshot_cache.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <random>

#include "common/errors.hpp"
#include "controller/system/digest.hpp"
#include "controller/system/progress.hpp"
#include "controller/system/setting.hpp"

namespace railyard {
namespace {

constexpr std::uint64_t page_size = 4096;
constexpr std::uint64_t longest_state = (64_MiB).count;

using PageVisitor = std::function<void(std::uint64_t offset, std::string_view page)>;

/// Visits every page that is not all zeros. A checksum is then the same whether or not a copy of
/// the file has kept its holes.
void visit_pages(const Fd& file, Bytes size, const PageVisitor& visit) {
  static const std::string zeros(page_size, '\0');
  std::string block;
  for (std::uint64_t offset = 0; offset < size.count; offset += block.size()) {
    const off_t data = lseek(file.get(), static_cast<off_t>(offset), SEEK_DATA);
    offset = data < 0 ? offset : static_cast<std::uint64_t>(data) / page_size * page_size;
    if ((data < 0 && errno == ENXIO) || offset >= size.count ||
        !read_at(file, offset, std::min((256_KiB).count, size.count - offset), block)) {
      return;
    }
    for (std::uint64_t start = 0; start < block.size(); start += page_size) {
      if (const auto page = std::string_view(block).substr(start, page_size); page != zeros) {
        visit(offset + start, page);
      }
    }
  }
}

/// Returns the checksum, and sets `used` to the disk space that the entry needs. The checksum
/// covers the key, so that an entry under the wrong name counts as damaged.
std::string checksum(const std::string& key, const Snapshot& snapshot, Bytes& used) {
  Digest digest;
  digest.add(key).add(snapshot.state);
  used = {snapshot.state.size() + page_size};
  visit_pages(snapshot.memory, snapshot.machine.memory,
              [&](std::uint64_t offset, std::string_view page) {
                digest.add(std::to_string(offset)).add(page);
                used += {page_size};
              });
  return digest.hex();
}

void write_entry(const Fd& file, const Snapshot& snapshot, const std::string& sum) {
  std::string pages;
  std::uint64_t start = 0;
  const auto flush = [&](std::uint64_t next_start) {
    check(lseek(file.get(), static_cast<off_t>(start), SEEK_SET), "seek");
    write_all(file.get(), pages);
    pages.clear();
    start = next_start;
  };
  visit_pages(snapshot.memory, snapshot.machine.memory,
              [&](std::uint64_t offset, std::string_view page) {
                if (offset != start + pages.size() || pages.size() >= (1_MiB).count) {
                  flush(offset);
                }
                pages += page;
              });
  flush(snapshot.machine.memory.count);
  pages = sum + snapshot.state;
  flush(0);
}

/// A writer locks its draft until it has finished or died, so an unlocked draft is abandoned.
bool is_abandoned_draft(const fs::path& path) {
  const Fd file(open(path.c_str(), O_RDWR | O_CLOEXEC));
  return path.extension() == ".part" && file && flock(file.get(), LOCK_EX | LOCK_NB) == 0;
}

}  // namespace

std::optional<Snapshot> SnapshotCache::find(const std::string& key, const Machine& machine) const {
  const fs::path path = folder_ / key;
  // QEMU wants to open it for writing, though it never writes.
  Snapshot snapshot{machine, Fd(open(path.c_str(), O_RDWR | O_CLOEXEC))};
  if (!snapshot.memory) {
    return std::nullopt;
  }
  try {
    std::string sum;
    Bytes used;
    if (read_at(snapshot.memory, machine.memory.count, Digest::letters, sum) &&
        read_at(snapshot.memory, machine.memory.count + sum.size(),
                std::min(longest_state, fs::file_size(path) - machine.memory.count),
                snapshot.state) &&
        sum == checksum(key, snapshot, used)) {
      futimens(snapshot.memory.get(), nullptr);
      return snapshot;
    }
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): unreadable is damaged.
  }
  show_warning(fmt::format("the snapshot {} is damaged, and is made again", path.string()));
  forget(key);
  return std::nullopt;
}

void SnapshotCache::keep(const std::string& key, Snapshot& snapshot) const {
  if (limit_ == Bytes{}) {
    shrink_to({});
    return;
  }
  // The name is random, because containers that share a cache can have the same process IDs.
  const fs::path draft = folder_ / fmt::format("{}.{}.part", key, std::random_device()());
  try {
    Bytes needed;
    const std::string sum = checksum(key, snapshot, needed);
    if (needed > limit_) {
      throw MachineError("it takes {} MiB: raise RAILYARD_CACHE_LIMIT from {}", needed.count >> 20U,
                         limit_);
    }
    fs::create_directories(folder_);
    shrink_to(limit_ - needed);
    Fd file = open_file(draft, O_RDWR | O_CREAT | O_EXCL);
    flock(file.get(), LOCK_EX | LOCK_NB);
    write_entry(file, snapshot, sum);
    fs::rename(draft, folder_ / key);
    snapshot.memory = std::move(file);
    shrink_to(limit_);  // Another process may have added one meanwhile.
  } catch (const std::runtime_error& error) {
    forget(draft.filename());
    show_warning(fmt::format("the snapshot is not kept in {}, so the next start is cold too: {}",
                             folder_.string(), error.what()));
  }
}

void SnapshotCache::forget(const std::string& key) const {
  std::error_code ignored;
  fs::remove_all(folder_ / key, ignored);
}

void SnapshotCache::shrink_to(Bytes size) const {
  constexpr std::uint64_t block_size = 512;
  std::multimap<fs::file_time_type, std::pair<std::string, Bytes>> by_age;
  Bytes total;
  std::error_code gone;
  for (const auto& entry : fs::directory_iterator(folder_, gone)) {
    if (struct stat file{}; is_abandoned_draft(entry)) {
      forget(entry.path().filename());
    } else if (entry.path().extension() != ".part" && stat(entry.path().c_str(), &file) == 0) {
      const Bytes used{static_cast<std::uint64_t>(file.st_blocks) * block_size};
      by_age.emplace(entry.last_write_time(gone), std::pair(entry.path().filename(), used));
      total += used;
    }
  }
  for (auto oldest = by_age.begin(); total > size; ++oldest) {
    forget(oldest->second.first);
    total = total - oldest->second.second;
  }
}

Snapshot copy_of(const Snapshot& snapshot) {
  Snapshot copy{snapshot.machine, make_memory_file(), snapshot.state};
  write_entry(copy.memory, snapshot, "");
  return copy;
}

SnapshotCache users_snapshots() {
  return {cache_folder() / "snapshots", setting("RAILYARD_CACHE_LIMIT", "4GiB", parse_bytes)};
}

}  // namespace railyard
