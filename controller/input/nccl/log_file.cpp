#include "controller/input/nccl/log_file.hpp"

#include <fmt/core.h>

#include "common/text.hpp"
#include "controller/input/document/input_file.hpp"
#include "controller/input/nccl/debug_reader.hpp"
#include "controller/input/nccl/table_reader.hpp"
#include "controller/input/nccl/tests_json.hpp"

namespace railyard {
namespace {

constexpr auto how_to_log_calls = "run the job with NCCL_DEBUG=INFO NCCL_DEBUG_SUBSYS=INIT,COLL";

}  // namespace

std::optional<JsonInput> read_if_json(LineReader& lines, const std::string& file) {
  // A training job's log can start with a line of JSON, or with a Python dict.
  const std::string_view start = trim(lines.ahead());
  const bool is_object = start.starts_with('{') && !trim(start.substr(1)).starts_with('\'');
  const bool is_log = start.find(" NCCL INFO ") != std::string_view::npos ||
                      start.find("# nThread") != std::string_view::npos;
  // The name counts too, so that a JSON file with a damaged start is reported as damaged JSON.
  const bool named_json = lower(file).ends_with(".json") && !start.starts_with('#');
  if (is_log || !(is_object || named_json)) {
    return std::nullopt;
  }
  return JsonInput::parse(clean_text(lines.rest(), file), file);
}

NcclLog log_from_json(const JsonInput& document, const std::string& file) {
  if (!is_tests_json(document)) {
    fail_at({file},
            document.has("cases")
                ? "this is a result of Railyard, not a log; `railyard compare` reads it"
                : "this JSON was not written by nccl-tests -J; check that it is the right file");
  }
  LogWarnings warnings;
  NcclLog log{.runs = {read_tests_json(document, warnings)}};
  log.warnings = warnings.sorted();
  return log;
}

NcclLog log_from_lines(LineReader& lines, const std::string& file) {
  LogWarnings warnings;
  DebugReader debug(warnings);
  TableReader table(warnings);
  while (const auto line = lines.next()) {
    table.read(debug.read(*line, lines.number()), lines.number());
  }
  NcclLog log = debug.take();
  log.runs = table.finish();
  if (log.runs.empty() && !debug.saw_nccl()) {
    const std::vector<LogWarning> causes = warnings.sorted();
    fail_at({file}, "{}; give the output of nccl-tests, or {}",
            lines.number() == 0 ? "the file is empty"
            : causes.empty()    ? "found no table of nccl-tests and no NCCL INFO line"
                                : fmt::format("found no table, and at line {} {}", causes[0].line,
                                              causes[0].message),
            how_to_log_calls);
  }
  if (log.runs.empty() && log.calls.empty()) {
    warnings.add(0, fmt::format("the log holds no call; {}", how_to_log_calls));
  }
  log.warnings = warnings.sorted();
  return log;
}

NcclLog read_nccl_log(const std::filesystem::path& file) {
  LineReader lines(file);
  const std::optional<JsonInput> document = read_if_json(lines, file);
  return document ? log_from_json(*document, file) : log_from_lines(lines, file);
}

NcclLog read_nccl_debug_log(const std::filesystem::path& file) {
  LineReader lines(file);
  LogWarnings warnings;
  DebugReader reader(warnings);
  while (const auto line = lines.next()) {
    reader.read(*line, lines.number());
  }
  NcclLog log = reader.take();
  log.warnings = warnings.sorted();
  if (log.calls.empty()) {
    fail_at({file}, "the file holds no readable NCCL call; {}", how_to_log_calls);
  }
  return log;
}

}  // namespace railyard
