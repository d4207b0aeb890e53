#include "controller/experiment/sweep/sweep_files.hpp"

#include "controller/experiment/result_files.hpp"
#include "controller/report/html/sweep_page.hpp"
#include "controller/report/text/json.hpp"
#include "controller/report/text/sweep_report.hpp"
#include "controller/system/output_files.hpp"
#include "controller/system/progress.hpp"

namespace railyard {

void retire_sweep_files(const fs::path& folder) {
  if (!fs::is_regular_file(folder / "sweep.json")) {
    return;
  }
  const bool complete = holds_complete_result(folder / "sweep.json");
  const fs::path previous = folder / "sweep.previous";
  for (const char* name : {"points", "report.html", "runs.csv", "sweep.csv", "sweep.json"}) {
    if (complete && fs::exists(folder / name)) {
      fs::create_directory(previous);
      remove_output(previous / name);
      move_output(folder / name, previous / name);
    }
    remove_output(folder / name);
  }
}

void save_sweep_point(const Sweep& sweep, std::size_t index, const fs::path& folder) {
  write_output(folder / point_file(index), result_json(sweep.points[index].result.value()));
}

void save_sweep(const Sweep& sweep, const fs::path& folder) {
  write_output(folder / "sweep.json", sweep_json(sweep));
  write_output(folder / "sweep.csv", sweep_csv(sweep));
  write_output(folder / "runs.csv", runs_csv(sweep));
  write_output(folder / "report.html", sweep_html(sweep));
}

void show_sweep_saved(const fs::path& folder) {
  show_progress("wrote report.html, sweep.json, sweep.csv and runs.csv in " + folder.string());
}

}  // namespace railyard
