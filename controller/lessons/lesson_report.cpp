#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "common/text.hpp"
#include "controller/input/files/lab_file.hpp"
#include "controller/lessons/hidden_faults.hpp"
#include "controller/lessons/lesson_actions.hpp"
#include "controller/report/text/columns.hpp"
#include "controller/report/text/json.hpp"
#include "controller/system/files.hpp"

namespace railyard {

Printout lesson_list(const std::vector<Lesson>& lessons) {
  Json list = Json::array();
  std::vector<Row> rows{{"lab", "name", "minutes", "title"}};
  for (const Lesson& lesson : lessons) {
    list.push_back({{"number", lesson.number},
                    {"name", lesson.name},
                    {"title", lesson.title},
                    {"minutes", lesson.minutes},
                    {"text", lesson.text_file().string()},
                    {"key", lesson.key_file().string()},
                    {"answers", lesson.answers}});
    rows.push_back(
        {std::to_string(lesson.number), lesson.name, std::to_string(lesson.minutes), lesson.title});
  }
  return {align_columns(rows, "><><") +
              "\nRead one with `railyard lab show N`, and begin with `railyard lab start N`.\n",
          to_text({{"format", 1}, {"labs", list}})};
}

Printout lesson_page(const Lesson& lesson, const fs::path& file) {
  const std::string text = read_file(file);
  return {text, to_text({{"format", 1}, {"number", lesson.number}, {"markdown", text}})};
}

Printout seed_key(const Lesson& lesson, const std::vector<std::int64_t>& seeds) {
  Json document{{"format", 1}, {"number", lesson.number}};
  const Fabric fabric = load_lab(lesson.fabric_file(), {.on_paper = true}).fabric;
  const auto pool = fault_pool(fabric);
  std::map<const Fault*, std::int64_t> first_seeds;
  std::vector<Row> rows{{"seed", "kind", "place (any of)", "fault"}};
  for (const std::int64_t seed : seeds) {
    const Fault& fault = fault_for_seed(pool, seed);
    const auto places = places_of(fault, fabric);
    const auto [first, is_new] = first_seeds.try_emplace(&fault, seed);
    rows.push_back({std::to_string(seed), to_string(fault.kind), join(places, " "),
                    is_new ? describe(fault) : fmt::format("the same as seed {}", first->second)});
    document["seeds"].push_back({{"seed", seed},
                                 {"kind", to_string(fault.kind)},
                                 {"places", places},
                                 {"fault", fault_json(fault)},
                                 {"same_as", is_new ? Json() : Json(first->second)}});
  }
  return {align_columns(rows, "><<<"), to_text(document)};
}

}  // namespace railyard
