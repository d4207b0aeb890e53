#include "controller/experiment/result_files.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "common/text.hpp"
#include "controller/report/html/result_page.hpp"
#include "controller/report/text/json.hpp"
#include "controller/report/text/junit.hpp"
#include "controller/report/text/markdown.hpp"
#include "controller/system/progress.hpp"

namespace railyard {
namespace {

struct ResultFile {
  const char* name;
  /// Must cope with a result that has no case.
  std::string (*content)(const Result&);
};

constexpr std::array result_files{
    ResultFile{"result.json", result_json},
    ResultFile{"report.html", result_html},
    ResultFile{"junit.xml", junit_xml},
    ResultFile{"summary.md", markdown_summary},
};

}  // namespace

bool holds_complete_result(const fs::path& file) {
  const Json document = Json::parse(try_read_file(file).value_or(""), nullptr, false);
  return document.contains("complete") && document["complete"] == true;
}

void retire_result_files(const fs::path& folder, const fs::path& baseline) {
  const auto check_retired = [](const fs::path& file, std::error_code error) {
    // Another run that shares the folder may have been first.
    if (error && error != std::errc::no_such_file_or_directory) {
      throw InputError(
          fmt::format("cannot replace {}: {}; remove it, or give another folder with -o",
                      file.string(), error.message()));
    }
  };
  std::error_code error;
  const fs::path last = folder / "result.json";
  const fs::path previous = folder / "result.previous.json";
  if (fs::is_regular_file(last, error) && holds_complete_result(last) &&
      !fs::equivalent(previous, baseline, error)) {
    fs::rename(last, previous, error);
    check_retired(previous, error);
  }
  for (const ResultFile& file : result_files) {
    fs::remove(folder / file.name, error);
    check_retired(folder / file.name, error);
  }
}

void save_result_files(const Result& result, const fs::path& folder) {
  for (const ResultFile& file : result_files) {
    write_file(folder / file.name, file.content(result));
  }
}

void save_cut_short(Result result, const std::string& error, const fs::path& folder) {
  result.complete = false;
  result.error = error;
  try {
    save_result_files(result, folder);
    show_progress("the run is cut short; wrote " + describe_result_files(folder));
  } catch (const Error& unsaved) {
    if (error != unsaved.what()) {
      show_warning(unsaved.what());
    }
  }
}

std::string describe_result_files(const fs::path& folder) {
  std::vector<std::string> names;
  std::ranges::transform(result_files, std::back_inserter(names), &ResultFile::name);
  return fmt::format("{} in {}", join(names, ", "), folder.string());
}

}  // namespace railyard
