#include "trafficgen/schedule/program_json.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <limits>

#include "common/errors.hpp"
#include "common/input_limits.hpp"
#include "common/lists.hpp"
#include "common/text.hpp"

namespace railyard::traffic {
namespace {

using Json = nlohmann::json;

Json to_json(const Operation& operation) {
  if (const auto* compute = std::get_if<Compute>(&operation)) {
    return {{"compute_s", compute->time.count()}};
  }
  if (const auto* call = std::get_if<Communicate>(&operation)) {
    return {{"collective", to_string(call->collective)},
            {"group", call->group},
            {"size_bytes", call->size.count},
            {"type", to_string(call->type)},
            {"root", call->root},
            {"algorithm", to_string(call->algorithm)},
            {"skew", call->skew},
            {"async", call->async}};
  }
  return {{"wait", true}};
}

void require(bool holds, std::string_view what, std::string_view shape) {
  if (!holds) {
    throw InputError("{} must be {}", what, shape);
  }
}

void allow_keys(const Json& object, const std::vector<std::string>& keys) {
  for (const auto& item : object.items()) {
    if (!contains(keys, item.key())) {
      throw InputError("unknown key \"{}\": {}", item.key(), suggest(item.key(), keys));
    }
  }
}

double number(const Json& value, std::string_view what) {
  require(value.is_number(), what, "a number");
  return value.get<double>();
}

std::uint64_t whole(const Json& value, std::string_view what, double most) {
  const double result = number(value, what);
  require(result >= 0 && result <= most && result == std::floor(result), what,
          fmt::format("a whole number from 0 to {}", most));
  return static_cast<std::uint64_t>(result);
}

int index(const Json& value, std::string_view what) {
  return static_cast<int>(whole(value, what, std::numeric_limits<int>::max()));
}

std::string name(const Json& object, const char* key, const char* fallback) {
  const Json value = object.value(key, Json(fallback));
  require(value.is_string(), key, "a string");
  return lower(trim(value.get<std::string>()));
}

Operation read_operation(const Json& object) {
  require(object.is_object(), "an operation", "an object");
  if (object.contains("compute_s")) {
    allow_keys(object, {"compute_s"});
    return Compute{Seconds{number(object["compute_s"], "compute_s")}};
  }
  if (object.contains("wait")) {
    allow_keys(object, {"wait"});
    require(object["wait"] == true, "wait", "true");
    return Wait{};
  }
  allow_keys(object, {"collective", "group", "size_bytes", "type", "root", "algorithm", "skew",
                      "async", "compute_s", "wait"});
  require(object.contains("collective"), "an operation", "one of compute_s, collective and wait");
  const Json async = object.value("async", Json(false));
  require(async.is_boolean(), "async", "true or false");
  return Communicate{.collective = parse_collective(name(object, "collective", "")),
                     .group = index(object.value("group", Json(0)), "group"),
                     .size = {whole(object.value("size_bytes", Json()), "size_bytes", 0x1p40)},
                     .type = parse_data_type(name(object, "type", "float")),
                     .root = index(object.value("root", Json(0)), "root"),
                     .algorithm = parse_algorithm(name(object, "algorithm", "ring")),
                     .skew = number(object.value("skew", Json(0)), "skew"),
                     .async = async.get<bool>()};
}

template <typename Read>
auto read_lists(const Json& lists, const char* key, Read read) {
  require(lists.is_array(), key, "a list of lists");
  std::vector<std::vector<decltype(read(lists))>> result;
  for (const Json& list : lists) {
    require(list.is_array(), key, "a list of lists");
    result.emplace_back();
    for (const Json& item : list) {
      try {
        result.back().push_back(read(item));
      } catch (const InputError& error) {
        throw InputError("{}[{}][{}]: {}", key, result.size() - 1, result.back().size(),
                         error.what());
      }
    }
  }
  return result;
}

}  // namespace

std::string program_to_json(const Program& program) {
  const auto ranks =
      transformed(program.ranks, [](const auto& list) { return transformed(list, to_json); });
  return Json{{"format", 1}, {"groups", program.groups}, {"ranks", ranks}}.dump();
}

Program program_from_json(std::string_view text) {
  constexpr std::size_t max_values = 20'000'000;
  check_json_limits(text, max_values);
  Json document;
  try {
    document = Json::parse(text);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw InputError("not JSON:{}", message.substr(message.find(']') + 1));
  }
  require(document.is_object(), "a program", "an object with groups and ranks");
  allow_keys(document, {"format", "groups", "ranks"});
  require(document.value("format", Json(1)) == 1, "format", "1");
  Program program;
  program.groups = read_lists(document.value("groups", Json::array()), "groups",
                              [](const Json& rank) { return index(rank, "a rank"); });
  program.ranks = read_lists(document["ranks"], "ranks", read_operation);
  validate(program);
  return program;
}

}  // namespace railyard::traffic
