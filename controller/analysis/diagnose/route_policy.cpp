#include "controller/analysis/diagnose/route_policy.hpp"

#include <fmt/core.h>
#include <regex.h>

#include <algorithm>
#include <optional>

#include "common/ip_prefix.hpp"
#include "common/lists.hpp"
#include "common/numbers.hpp"

namespace railyard {
namespace {

using PolicyAnswer = Ruling::Answer;

/// Returns the words of a list's entry that follow its "permit" or "deny".
Names pattern_of(const Statement& entry) {
  const auto action =
      std::find_if(entry.words.begin() + 2, entry.words.end(),
                   [](const auto& word) { return word == "permit" || word == "deny"; });
  return {action == entry.words.end() ? action : action + 1, entry.words.end()};
}

bool entry_permits(const Statement& entry) {
  return entry.word(entry.words.size() - pattern_of(entry).size() - 1) == "permit";
}

std::optional<bool> prefix_entry_matches(const Statement& entry, const Announcement& route) {
  const std::string pattern = pattern_of(entry).front();
  const auto least = to_number<int>(entry.after("ge"));
  const auto most = to_number<int>(entry.after("le"));
  const int length = length_of_prefix(route.prefix);
  return pattern == "any" ||
         (lies_within(route.prefix, pattern) &&
          (least || most ? length >= least.value_or(0) && length <= most.value_or(length)
                         : length == length_of_prefix(pattern)));
}

std::optional<bool> access_entry_matches(const Statement& entry, const Announcement& route) {
  const Names pattern = pattern_of(entry);
  if (pattern.front() == "any") {
    return true;
  }
  if (pattern.front().find('/') == std::string::npos) {
    return std::nullopt;  // The entry has a wildcard mask.
  }
  return lies_within(route.prefix, pattern.front()) &&
         (pattern.back() != "exact-match" || lies_within(pattern.front(), route.prefix));
}

/// FRR's patterns are POSIX extended expressions, in which "_" stands for any border of a number.
std::optional<bool> as_path_entry_matches(const Statement& entry, const Announcement& route) {
  const std::string pattern = replace_each(join(pattern_of(entry), " "), "_", "(^|[,{}() ]|$)");
  regex_t compiled;
  if (regcomp(&compiled, pattern.c_str(), REG_EXTENDED | REG_NOSUB) != 0) {
    return std::nullopt;
  }
  const bool matches = regexec(&compiled, route.as_path.c_str(), 0, nullptr, 0) == 0;
  regfree(&compiled);
  return matches;
}

struct ListKind {
  const char* noun;
  std::string command;  ///< The words with which each entry begins, before the list's name.
  std::optional<bool> (*matches)(const Statement& entry, const Announcement& route);
};

/// Returns the kind of list that a keyword of a `neighbor` or `match` line refers to.
ListKind list_kind(const RouterConfig& config, std::string_view keyword) {
  if (keyword == "prefix-list") {
    return {"prefix list", config.ip() + " prefix-list", prefix_entry_matches};
  }
  if (keyword == "filter-list" || keyword == "as-path") {
    return {"AS-path list", "bgp as-path access-list", as_path_entry_matches};
  }
  return {"access list", config.ip() == "ip" ? "access-list" : "ipv6 access-list",
          access_entry_matches};
}

/// The first entry that matches decides, and a route that matches none is denied. The likeliest
/// mistake is then in the permitting entry whose prefix has the most bits in common with the route.
Ruling apply_list(const RouterConfig& config, const ListKind& kind, const std::string& name,
                  const Statement& applied_by, const Announcement& route) {
  Ruling ruling{
      .answer = PolicyAnswer::deny,
      .line = &applied_by,
      .how = fmt::format("the {} {} is not defined, so it permits nothing", kind.noun, name),
      .applied_by = &applied_by,
      .policy = fmt::format("{} {}", kind.noun, name)};
  int nearest = -2;
  for (const Statement* entry : config.all(kind.command + " " + name)) {
    if (pattern_of(*entry).empty() || contains({"description", "remark"}, entry->after(name))) {
      continue;
    }
    if (const auto matches = kind.matches(*entry, route); matches.value_or(true)) {
      ruling.answer = !matches                ? PolicyAnswer::unknown
                      : entry_permits(*entry) ? PolicyAnswer::permit
                                              : PolicyAnswer::deny;
      ruling.line = entry;
      ruling.how = fmt::format("`{}` {} it", entry->text, matches ? "matches" : "may match");
      return ruling;
    }
    const auto own = IpPrefix::parse(pattern_of(*entry).front());
    const auto wanted = IpPrefix::parse(route.prefix);
    const int nearness = !entry_permits(*entry) ? -1
                         : own && wanted        ? own->common_bits(*wanted)
                                                : 0;
    if (nearness > nearest) {
      nearest = nearness;
      ruling.line = entry;
      ruling.how = fmt::format("no entry of the {} permits it", ruling.policy);
    }
  }
  return ruling;
}

Ruling apply_match(const RouterConfig& config, const Statement& match, const Announcement& route) {
  const auto by_list = [&](std::string_view keyword) {
    return apply_list(config, list_kind(config, keyword), match.words.back(), match, route);
  };
  const std::string address = "match " + config.ip() + " address";
  if (match.begins(address + " prefix-len")) {
    const bool equal = to_number<int>(match.words.back()) == length_of_prefix(route.prefix);
    return {equal ? PolicyAnswer::permit : PolicyAnswer::deny, &match,
            fmt::format("`{}` does not match it", match.text)};
  }
  if (match.begins(address)) {
    return by_list(match.word(3));
  }
  if (match.begins("match as-path")) {
    return by_list("as-path");
  }
  return {PolicyAnswer::unknown, &match, fmt::format("it depends on `{}`", match.text)};
}

/// An entry of a route map matches if all of its `match` lines do.
Ruling apply_matches(const RouterConfig& config, const Statement& entry,
                     const Announcement& route) {
  Ruling all{.how = "it has no `match` line"};
  for (const Statement* match : config.within(entry.section, "match")) {
    Ruling one = apply_match(config, *match, route);
    if (one.answer == PolicyAnswer::deny) {
      return one;
    }
    if (all.answer != PolicyAnswer::unknown) {
      all = std::move(one);
    }
  }
  return all;
}

}  // namespace

// The entries are tried in order, and the first that matches decides. If it cannot be told whether
// an entry matches, the later ones are tried all the same, and the answer is certain only if both
// ways lead to the same one.
Ruling apply_route_map(const RouterConfig& config, const Statement& applied_by,
                       const Announcement& route, std::string_view keyword) {
  const std::string name = applied_by.after(keyword);
  Ruling ruling{.answer = PolicyAnswer::deny,
                .line = &applied_by,
                .how = fmt::format("the route map {} is not defined, so it permits nothing", name),
                .applied_by = &applied_by,
                .policy = "route map " + name};
  const auto decide = [&](const Statement* line, std::string how) {
    ruling.line = line;
    ruling.how = std::move(how);
  };
  std::vector<Ruling> misses;  // The permitting entries that did not match.
  std::optional<Ruling> doubt;
  bool may_permit = false;
  bool decided = false;
  const Statements entries = config.all("route-map " + name);
  for (auto next = entries.begin(); next != entries.end() && !decided; ++next) {
    const Statement& entry = **next;
    const bool permits = entry.word(2) == "permit";
    const Ruling matched = apply_matches(config, entry, route);
    if (matched.answer == PolicyAnswer::deny) {
      append(misses, permits ? std::vector{matched} : std::vector<Ruling>{});
      continue;
    }
    const bool goes_on =
        permits &&
        std::ranges::any_of(Names{"on-match", "continue", "call"}, [&](const std::string& word) {
          return config.first(entry.section, word) != nullptr;
        });
    append(ruling.sets, permits ? config.within(entry.section, "set") : Statements{});
    if (matched.answer == PolicyAnswer::unknown || goes_on) {
      may_permit = may_permit || permits;
      if (matched.answer == PolicyAnswer::unknown && (!doubt || !permits)) {
        doubt = matched;
      }
      continue;
    }
    decided = true;
    ruling.answer = permits ? PolicyAnswer::permit : PolicyAnswer::deny;
    decide(&entry, fmt::format("`{}` applies to it, as {}", entry.text, matched.how));
  }
  if (!decided && !entries.empty()) {
    const std::string how = fmt::format("no entry of the route map {} permits it", name);
    decide(misses.size() == 1 ? misses[0].line : entries.front(),
           misses.size() == 1 ? how + ", as " + misses[0].how : how);
  }
  const bool denied = ruling.answer == PolicyAnswer::deny;
  if (denied ? may_permit : doubt && doubt->line->section.find(" deny ") != std::string::npos) {
    ruling.answer = PolicyAnswer::unknown;
    if (doubt) {
      decide(doubt->line, doubt->how);
    }
  }
  return ruling;
}

std::vector<Ruling> apply_policies(const RouterConfig& config, const std::string& neighbour,
                                   std::string_view direction, const Announcement& route) {
  std::vector<Ruling> rulings;
  for (const std::string_view keyword : {"distribute-list", "prefix-list", "filter-list"}) {
    if (const Statement* line = config.option(neighbour, keyword, direction)) {
      rulings.push_back(
          apply_list(config, list_kind(config, keyword), line->word(3), *line, route));
    }
  }
  if (const Statement* line = config.option(neighbour, "route-map", direction)) {
    rulings.push_back(apply_route_map(config, *line, route));
  }
  return rulings;
}

}  // namespace railyard
