#include "controller/analysis/compare/comparison.hpp"

#include <fmt/core.h>

#include "common/errors.hpp"
#include "controller/input/document/input_file.hpp"
#include "controller/input/nccl/tests_json.hpp"

namespace railyard {
namespace {

constexpr int newest_format = 1;

struct Side {
  std::string file;
  std::optional<JsonInput> result;
  NcclLog log;
};

Side read_side(const std::filesystem::path& path) {
  Side side{result_file_at(path)};
  LineReader lines(side.file);
  std::optional<JsonInput> document = read_if_json(lines, side.file);
  if (document && !is_tests_json(*document)) {
    check_is_result(*document, side.file,
                    "this JSON is neither a result.json nor from nccl-tests -J; give one of these");
    side.result = std::move(document);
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

std::filesystem::path result_file_at(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored) ? path / "result.json" : path;
}

void check_is_result(const JsonInput& document, const std::string& file,
                     std::string_view otherwise) {
  const JsonInput format = document["format"];
  if (format && format.integer() != newest_format) {
    fail_at({file},
            fmt::format("the result has format {}, and this Railyard reads format {}; use the "
                        "release that wrote it",
                        format.integer(), newest_format));
  }
  if (!document.has("cases") || !document.has("environment")) {
    fail_at({file}, otherwise);
  }
}

Comparison compare_files(const std::filesystem::path& old_path,
                         const std::filesystem::path& new_path) {
  const Side before = read_side(old_path);
  const Side after = read_side(new_path);
  if (before.result && after.result) {
    return {before.file, after.file, compare_results(*before.result, *after.result)};
  }
  if (before.result || after.result) {
    throw InputError(fmt::format(
        "{} is a result of Railyard, and {} an output of nccl-tests; give two of one kind",
        (before.result ? before : after).file, (before.result ? after : before).file));
  }
  LogComparison logs = compare_runs(before.log.runs, after.log.runs);
  for (const Side* side : {&before, &after}) {
    for (const LogWarning& warning : side->log.warnings) {
      logs.remarks.warnings.push_back(describe(warning, side->file));
    }
  }
  return {before.file, after.file, std::move(logs)};
}

const Remarks& remarks_of(const Comparison& comparison) {
  return std::visit([](const auto& sides) -> const Remarks& { return sides.remarks; },
                    comparison.sides);
}

}  // namespace railyard
