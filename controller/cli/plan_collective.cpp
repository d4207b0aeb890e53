#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "controller/cli/commands.hpp"
#include "controller/cli/plan_calibration.hpp"
#include "controller/report/text/columns.hpp"

namespace railyard {
namespace {

using predict::Method;
using predict::Question;

constexpr int max_ranks = 1 << 24;
constexpr Bytes max_size = {(1024_GiB).count * 1024};
constexpr Seconds fibre_per_km{1e-3 / 200};
constexpr double sharp_efficiency = 0.95;

struct Answer {
  Question question;
  predict::Cost cost;
  std::optional<Seconds> compute;
  double speedup = 1;  ///< Over the row before it with the same algorithm.

  [[nodiscard]] Seconds step() const { return cost.time() + compute.value_or(Seconds{}); }
  [[nodiscard]] BitRate algbw() const {
    return {8 * static_cast<double>(question.size.count) / cost.time().count()};
  }
  [[nodiscard]] BitRate busbw() const {
    return algbw() * bus_factor(question.collective, question.ranks);
  }
  [[nodiscard]] const char* algorithm() const {
    using enum traffic::Collective;
    const auto kind = question.collective;
    const bool direct = kind == all_to_all || kind == send_recv || kind == incast;
    return direct ? "direct" : predict::method_names.at(static_cast<std::size_t>(question.method));
  }
};

std::vector<Value> items_of(const Value& list) {
  std::vector<Value> items = list.as_list();
  if (items.empty()) {
    list.fail("the list is empty; give one value or more");
  }
  return items;
}

std::vector<Method> read_methods(const PlanArguments& arguments, const Question& question,
                                 const PlanHardware& hardware) {
  const Value* list = arguments.find("--algorithm");
  if (list == nullptr) {
    return {Method::ring};
  }
  std::vector<Method> methods;
  for (const Value& item : items_of(*list)) {
    methods.push_back(static_cast<Method>(item.as_choice(
        Names(predict::method_names.begin(), predict::method_names.end()), "algorithm")));
    if (methods.back() != Method::ring && question.collective != traffic::Collective::all_reduce) {
      item.fail(fmt::format("\"{}\" is only for all_reduce; leave it out for {}", item.text,
                            to_string(question.collective)));
    }
    if (methods.back() == Method::sharp && hardware.link == "roce") {
      item.fail("SHARP needs switches that reduce, and RoCE's do not; add --link infiniband");
    }
  }
  return methods;
}

/// A calibrated log gives whatever the options leave out.
std::vector<Question> read_questions(const PlanArguments& arguments, const PlanHardware& hardware,
                                     const std::optional<FittedLog>& log) {
  Question question = log ? log->run : Question{};
  if (const Value* name = arguments.find("--collective")) {
    const Names names{"all_reduce", "all_to_all", "all_gather", "reduce_scatter",
                      "broadcast",  "reduce",     "send_recv",  "incast"};
    question.collective = traffic::parse_collective(names[name->as_choice(names, "collective")]);
  }
  if (!log || arguments.find("--size") != nullptr) {
    question.size = arguments.at("--size", "2GiB").as_bytes({1}, max_size);
  }
  std::vector<int> counts{question.ranks};
  if (!log || arguments.find("--ranks") != nullptr) {
    counts.clear();
    for (const Value& item : items_of(arguments.at("--ranks", "72"))) {
      counts.push_back(item.as_int(2, max_ranks));
    }
  }
  std::vector<Question> questions;
  for (const Method method : read_methods(arguments, question, hardware)) {
    for (const int ranks : counts) {
      questions.push_back({question.collective, ranks, question.size, method});
    }
  }
  return questions;
}

void read_sites(const PlanArguments& arguments, int fewest_ranks, predict::Interconnect& links,
                Sheet& sheet) {
  const Value* sites = arguments.find("--sites");
  links.sites = sites != nullptr ? sites->as_int(1, fewest_ranks) : 1;
  if (links.sites == 1) {
    arguments.forbid({"--site-rate", "--site-km"}, "needs two sites or more; add --sites 2");
    return;
  }
  links.between_sites = {arguments.at("--site-rate", "1.6T").as_rate(),
                         fibre_per_km * arguments.at("--site-km", "200").as_number(0, 1e5)};
  sheet.add_count("sites", "sites", {links.sites, "given"});
  sheet.add_rate("site_rate", "between sites", {links.between_sites.rate, "given"});
  sheet.add_time("site_latency", "fibre, one way", {links.between_sites.latency, "derived"});
}

/// What one GPU would need for all the work.
std::optional<Seconds> read_work(const PlanArguments& arguments) {
  if (arguments.find("--flop") == nullptr && arguments.find("--tflops") == nullptr) {
    return std::nullopt;
  }
  return Seconds{arguments.at("--flop", "1.4e14").as_number(1, 1e30) /
                 arguments.at("--tflops", "2250").as_number(0.001, 1e6) / 1e12};
}

void describe_fit(const FittedLog& log, Sheet& sheet) {
  sheet.add("fitted_rows", static_cast<std::int64_t>(log.rows), "calibrated on",
            fmt::format("{} rows of {} on {} ranks", log.rows, to_string(log.run.collective),
                        log.run.ranks),
            "given");
  sheet.add_share("fit_median_error", "median error of the fit", {log.fit.median_error, "derived"});
  sheet.add_share("fit_worst_error", "worst error of the fit", {log.fit.worst_error, "derived"});
}

Json answer_json(const Answer& answer) {
  Json json{{"collective", to_string(answer.question.collective)},
            {"algorithm", answer.algorithm()},
            {"ranks", answer.question.ranks},
            {"size_bytes", answer.question.size.count},
            {"basis", "predicted"},
            {"time_s", answer.cost.time().count()},
            {"latency_s", answer.cost.latency.count()},
            {"algbw_GBps", gigabytes_per_second(answer.algbw())},
            {"busbw_GBps", gigabytes_per_second(answer.busbw())},
            {"limit", answer.cost.limit()}};
  if (answer.compute) {
    json["compute_s"] = answer.compute->count();
    json["step_s"] = answer.step().count();
    json["communication_share"] = answer.cost.time() / answer.step();
    json["speedup"] = answer.speedup;
  }
  return json;
}

std::string answers_table(const std::vector<Answer>& answers) {
  std::vector<Row> rows{{"algorithm", "ranks", "time", "of it latency", "algbw", "busbw", "limit"}};
  if (answers.front().compute) {
    rows[0].insert(rows[0].end(), {"compute", "step", "communication", "speed-up"});
  }
  for (const Answer& answer : answers) {
    Row& row = rows.emplace_back(Row{answer.algorithm(), std::to_string(answer.question.ranks),
                                     to_string(answer.cost.time()), to_string(answer.cost.latency),
                                     gigabytes_text(answer.algbw()), gigabytes_text(answer.busbw()),
                                     answer.cost.limit()});
    if (answer.compute) {
      row.insert(row.end(), {to_string(*answer.compute), to_string(answer.step()),
                             percent_text(answer.cost.time() / answer.step()),
                             fmt::format("{:.2f}x", answer.speedup)});
    }
  }
  const Question& question = answers.front().question;
  return fmt::format("Predicted for {} of {}; bandwidths are per direction:\n{}",
                     to_string(question.collective), to_string(question.size),
                     align_columns(rows, "<>>>>><>>>>"));
}

}  // namespace

void plan_collective(const PlanArguments& arguments) {
  PlanHardware hardware = read_hardware(arguments);
  std::optional<FittedLog> log;
  if (arguments.find("--calibrate") != nullptr) {
    log = fit_to_log(arguments, hardware);
  } else if (hardware.link.empty() && arguments.find("--rate") == nullptr) {
    throw InputError("`plan collective` needs a link; add --rate 400G, --link or --platform");
  }
  const std::vector<Question> questions = read_questions(arguments, hardware, log);
  const std::optional<Seconds> work = read_work(arguments);
  Sheet sheet;
  hardware.describe_links(sheet);
  predict::Interconnect links = hardware.interconnect();
  read_sites(arguments, std::ranges::min(questions, {}, &Question::ranks).ranks, links, sheet);
  predict::Interconnect reducing = links;
  if (std::ranges::count(questions, Method::sharp, &Question::method) > 0 &&
      !hardware.link.empty() && hardware.efficiency.basis == "assumed") {
    reducing.fabric.efficiency = sharp_efficiency;
    sheet.add_share("sharp_efficiency", "efficiency of SHARP", {sharp_efficiency, "published"});
  }
  if (log) {
    describe_fit(*log, sheet);
  }

  std::vector<Answer> answers;
  for (const Question& question : questions) {
    Answer answer{question, cost_of(question, question.method == Method::sharp ? reducing : links),
                  work ? std::optional(*work / question.ranks) : std::nullopt};
    if (!answers.empty() && answers.back().question.method == question.method) {
      answer.speedup = answers.back().step() / answer.step();
    }
    answers.push_back(answer);
  }
  if (!arguments.json) {
    print(sheet.table() + "\n" + answers_table(answers));
    return;
  }
  Json document{{"format", 1}};
  document.update(answer_json(answers.front()));
  document["inputs"] = sheet.json();
  for (const Answer& answer : answers) {
    document["rows"].push_back(answer_json(answer));
  }
  print(to_text(document));
}

}  // namespace railyard
