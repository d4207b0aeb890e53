#include <fmt/core.h>

#include "common/lists.hpp"
#include "controller/report/text/json_parts.hpp"
#include "controller/report/text/log_report.hpp"

namespace railyard {
namespace {

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json line_json(std::uint64_t line) { return line > 0 ? Json(line) : Json(); }

Json timing_json(const TestsTiming& timing) {
  const bool counted = timing.wrong >= 0 && timing.wrong < 1e18;
  return {{"time_us", timing.time_us},
          {"algbw_GBps", timing.algbw_GBps},
          {"busbw_GBps", timing.busbw_GBps},
          {"wrong", counted ? Json(static_cast<std::uint64_t>(*timing.wrong)) : Json()}};
}

Json row_json(const TestsRow& row) {
  Json json{{"line", line_json(row.line)},
            {"size_bytes", row.size.count},
            {"count", row.count},
            {"datatype", row.datatype},
            {"op", row.op},
            {"root", row.root < 0 ? Json() : Json(row.root)}};
  json.update(timing_json(row.out_of_place));
  json["in_place"] = row.in_place ? timing_json(*row.in_place) : Json();
  return json;
}

Json run_json(const TestsRun& run) {
  return {{"line", line_json(run.line)},
          {"collective", run.collectives.size() == 1 ? Json(run.collectives[0]) : Json()},
          {"collective_inferred", run.inferred},
          {"possible_collectives", run.collectives},
          {"ranks", or_null(run.ranks)},
          {"groups", run.groups},
          {"hosts", run.hosts},
          {"program", text_or_null(run.program)},
          {"iterations", or_null(run.iterations)},
          {"validated", or_null(run.validated)},
          {"complete", run.complete},
          {"out_of_bounds", or_null(run.out_of_bounds)},
          {"average_busbw_GBps", or_null(run.average_busbw_GBps)},
          {"rows", array_of(run.rows, row_json)}};
}

/// Returns the JSON members that all calls on a communicator share, without the enclosing braces.
std::string shared_keys(const NcclCommunicator& communicator) {
  const std::string object = Json{
      {"host", communicator.host},
      {"pid", communicator.pid},
      {"device", communicator.device},
      {"communicator", communicator.address},
      {"communicator_id", text_or_null(communicator.id)},
      {"rank", or_null(communicator.rank)},
      {"ranks",
       communicator.ranks}}.dump(-1, ' ', false, Json::error_handler_t::replace);
  return object.substr(1, object.size() - 2);
}

void append_call(std::string& text, const NcclCall& call, std::string_view shared) {
  const auto root_if = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, call.collective) > 0 ? std::to_string(call.root) : "null";
  };
  text += fmt::format(
      R"({{"line":{},{},"op_count":{},"collective":"{}","count":{},"datatype":"{}","op":"{}",)"
      R"("root":{},"peer":{},"size_bytes":{}}})",
      call.line, shared, call.op_count, call.collective, call.count, call.datatype, call.op,
      root_if({"broadcast", "reduce", "gather", "scatter"}), root_if({"send", "recv"}),
      call.size.count);
}

}  // namespace

void write_log_json(const NcclLog& log, const std::function<void(std::string_view)>& write) {
  const auto warning_json = [](const LogWarning& warning) {
    return Json{{"line", line_json(warning.line)}, {"message", warning.message}};
  };
  std::string text = to_text({{"format", 1},
                              {"kind", log.runs.empty() ? "nccl-debug" : "nccl-tests"},
                              {"warnings", array_of(log.warnings, warning_json)},
                              {"runs", array_of(log.runs, run_json)}});
  text.replace(text.rfind("\n}"), std::string::npos, ",\n  \"calls\": [");

  const auto shared = transformed(log.communicators, shared_keys);
  for (const NcclCall& call : log.calls) {
    text += &call == log.calls.data() ? "\n    " : ",\n    ";
    append_call(text, call, shared[call.communicator]);
    if (text.size() > (64_KiB).count) {
      write(text);
      text.clear();
    }
  }
  write(text + (log.calls.empty() ? "]\n}\n" : "\n  ]\n}\n"));
}

}  // namespace railyard
