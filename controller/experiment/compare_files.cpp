#include "controller/experiment/compare_files.hpp"

#include "common/errors.hpp"
#include "controller/input/files/digest_file.hpp"
#include "controller/input/files/result_file.hpp"
#include "controller/input/nccl/log_file.hpp"
#include "controller/input/nccl/tests_json.hpp"

namespace railyard {
namespace {

/// One of the two files. It fills `result` if it is Railyard's, and `log` if it is from nccl-tests.
struct Side {
  std::string file;
  std::optional<RunDigest> result;
  NcclLog log;
};

Side read_side(const std::filesystem::path& path) {
  Side side{result_file_at(path)};
  LineReader lines(side.file);
  const std::optional<JsonInput> document = read_if_json(lines, side.file);
  if (document && !is_tests_json(*document)) {
    check_is_result(*document, side.file,
                    "this JSON is neither a result.json nor from nccl-tests -J; give one of these");
    side.result = read_digest(*document);
    return side;
  }
  side.log = document ? log_from_json(*document, side.file) : log_from_lines(lines, side.file);
  if (side.log.runs.empty()) {
    fail_at(
        {side.file},
        "an NCCL debug log has no times to compare; give an output of nccl-tests or a result.json");
  }
  return side;
}

}  // namespace

Comparison compare_files(const std::filesystem::path& old_path,
                         const std::filesystem::path& new_path) {
  const Side before = read_side(old_path);
  const Side after = read_side(new_path);
  if (before.result && after.result) {
    return {before.file, after.file, compare_results(*before.result, *after.result)};
  }
  if (before.result || after.result) {
    throw InputError(
        "{} is a result of Railyard, and {} an output of nccl-tests; give two of one kind",
        (before.result ? before : after).file, (before.result ? after : before).file);
  }
  LogComparison logs = compare_runs(before.log.runs, after.log.runs);
  for (const Side* side : {&before, &after}) {
    for (const LogWarning& warning : side->log.warnings) {
      logs.remarks.warnings.push_back(describe(warning, side->file));
    }
  }
  return {before.file, after.file, std::move(logs)};
}

}  // namespace railyard
