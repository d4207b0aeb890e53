
#include <algorithm>

#include "controller/cli/plan_arguments.hpp"
#include "controller/input/nccl/log_file.hpp"
#include "controller/report/text/plan_report.hpp"
#include "controller/system/progress.hpp"

namespace railyard {
namespace {

using predict::Method;
using predict::Question;

constexpr int max_ranks = 1 << 24;
constexpr Bytes max_size = {(1024_GiB).count * 1024};

predict::FittedLog calibrate_from_log(const PlanArguments& options, predict::Hardware& hardware) {
  forbid({&options.efficiency, &options.scale_up_efficiency},
         "is what --calibrate finds; leave one of them out");
  const std::string& file = options.calibrate.text;
  const NcclLog log = read_nccl_log(input_path(file));
  for (const LogWarning& warning : log.warnings) {
    show_warning(describe(warning, file));
  }
  auto fitted = predict::fit_to_log(log.runs, file, lower(options.collective.text), hardware);
  std::ranges::for_each(fitted.warnings, show_warning);
  return fitted;
}

std::vector<Value> items_of(const Value& list) {
  std::vector<Value> items = list.as_list();
  if (items.empty()) {
    list.fail("the list is empty; give one value or more");
  }
  return items;
}

std::vector<Method> read_methods(const Option& list, const Question& question,
                                 const std::string& link) {
  if (!list) {
    return {Method::ring};
  }
  std::vector<Method> methods;
  for (const Value& item : items_of(list)) {
    methods.push_back(static_cast<Method>(item.as_choice(
        Names(predict::method_names.begin(), predict::method_names.end()), "algorithm")));
    if (methods.back() != Method::ring && question.collective != traffic::Collective::all_reduce) {
      item.fail("\"{}\" is only for all_reduce; leave it out for {}", item.text,
                to_string(question.collective));
    }
    if (methods.back() == Method::sharp && link == "roce") {
      item.fail("SHARP needs switches that reduce, and RoCE's do not; add --link infiniband");
    }
  }
  return methods;
}

/// Returns one question for each algorithm and count of ranks. With --calibrate, `question`
/// describes the run in the log, and supplies whatever the options leave out.
std::vector<Question> read_questions(const PlanArguments& options, Question question,
                                     const std::string& link) {
  if (options.collective) {
    const Names names{"all_reduce", "all_to_all", "all_gather", "reduce_scatter",
                      "broadcast",  "reduce",     "send_recv",  "incast"};
    question.collective =
        traffic::parse_collective(names[options.collective.as_choice(names, "collective")]);
  }
  if (!options.calibrate || options.size) {
    question.size = options.need(options.size, "2GiB").as_bytes({1}, max_size);
  }
  std::vector<int> counts{question.ranks};
  if (!options.calibrate || options.ranks) {
    counts.clear();
    for (const Value& item : items_of(options.need(options.ranks, "72"))) {
      counts.push_back(item.as_int(2, max_ranks));
    }
  }
  std::vector<Question> questions;
  for (const Method method : read_methods(options.algorithm, question, link)) {
    for (const int ranks : counts) {
      questions.push_back({question.collective, ranks, question.size, method});
    }
  }
  return questions;
}

void read_sites(const PlanArguments& options, int fewest_ranks, predict::Interconnect& links) {
  options.sites.read_int(links.sites, 1, fewest_ranks);
  if (links.sites == 1) {
    forbid({&options.site_rate, &options.site_km}, "needs two sites or more; add --sites 2");
    return;
  }
  links.between_sites = {
      options.need(options.site_rate, "1.6T").as_rate(),
      predict::fibre_per_km * options.need(options.site_km, "200").as_number(0, 1e5)};
}

/// Returns the time that one GPU would need for all the work, if --flop and --tflops are given.
std::optional<Seconds> read_work(const PlanArguments& options) {
  if (!options.flop && !options.tflops) {
    return std::nullopt;
  }
  return Seconds{options.need(options.flop, "1.4e14").as_number(1, 1e30) /
                 options.need(options.tflops, "2250").as_number(0.001, 1e6) / 1e12};
}

}  // namespace

Printout plan_collective(const PlanArguments& options) {
  predict::Hardware hardware = read_hardware(options);
  std::optional<predict::FittedLog> log;
  if (options.calibrate) {
    log = calibrate_from_log(options, hardware);
  } else if (hardware.link.empty() && !options.rate) {
    throw InputError("`plan collective` needs a link; add --rate 400G, --link or --platform");
  }
  const auto questions = read_questions(options, log ? log->run : Question{}, hardware.link);
  const std::optional<Seconds> work = read_work(options);
  predict::Interconnect links = hardware.interconnect();
  read_sites(options, std::ranges::min(questions, {}, &Question::ranks).ranks, links);
  return collective_plan_printout(hardware, log,
                                  predict::plan_collective(hardware, links, questions, work));
}

}  // namespace railyard
