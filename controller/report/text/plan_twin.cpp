// Formats what `plan fabric --twin` says about the questions that its twin can answer.
#include <fmt/core.h>

#include <cmath>

#include "controller/report/text/columns.hpp"
#include "controller/report/text/json_parts.hpp"
#include "controller/report/text/plan_report.hpp"

namespace railyard {
namespace {

std::string twin_figure_text(std::optional<double> figure, bool is_bandwidth) {
  if (!figure || std::isinf(*figure)) {
    return figure ? "fails" : "not predicted";
  }
  return is_bandwidth ? fmt::format("{:.0f} GB/s", *figure) : fmt::format("{:.2f}x", *figure);
}

Json twin_figure_json(std::optional<double> figure) {
  return figure && std::isfinite(*figure) ? Json(*figure) : Json();
}

}  // namespace

Printout with_twin_questions(Printout plan, const std::vector<predict::TwinQuestion>& questions) {
  std::vector<Row> rows{{"workload", "question", "pod", "twin", "the twin"}};
  Json entries = Json::array();
  for (const predict::TwinQuestion& question : questions) {
    const bool is_bandwidth = question.fault.empty();
    const std::string asked = is_bandwidth ? "bus bandwidth" : "slowdown with " + question.fault;
    const std::optional<bool> agrees = question.agrees();
    const char* verdict = agrees == true ? "answers it" : "CANNOT answer it";
    rows.push_back({question.workload, asked, twin_figure_text(question.pod, is_bandwidth),
                    twin_figure_text(question.twin, is_bandwidth),
                    agrees ? verdict : "may not answer it"});
    entries.push_back({{"workload", question.workload},
                       {"question", asked},
                       {"pod", twin_figure_json(question.pod)},
                       {"twin", twin_figure_json(question.twin)},
                       {"twin_answers", agrees ? Json(*agrees) : Json()}});
  }
  plan.text += fmt::format(
      "\nThe twin cannot answer a question if its predicted figure is over {:.0f}% from the "
      "pod's:\n{}For those, and for any question that is not listed, use `railyard plan scenario` "
      "on "
      "the pod.\n",
      predict::twin_tolerance * 100, align_columns(rows, "<<>><"));
  Json document = Json::parse(plan.json);
  document["twin_questions"] = entries;
  document["basis"]["twin_questions"] = "predicted";
  return {plan.text, to_text(document)};
}

}  // namespace railyard
