#include "controller/model/observation/finding.hpp"

#include <boost/describe/enumerators.hpp>

#include <algorithm>
#include <array>

namespace railyard {
namespace {

template <template <typename...> typename List, typename... Enumerators>
constexpr std::array<std::string_view, sizeof...(Enumerators)> names_in(List<Enumerators...>) {
  return {Enumerators::name...};
}

constexpr auto kind_names = names_in(boost::describe::describe_enumerators<FindingKind>());
constexpr auto first_note_name = kind_names.begin() + static_cast<int>(first_note_kind);

}  // namespace

std::string to_string(FindingKind kind) {
  return std::string(kind_names.at(static_cast<std::size_t>(kind)));
}

std::optional<FindingKind> finding_kind_named(std::string_view name) {
  const auto index = std::ranges::find(kind_names, name) - kind_names.begin();
  return index < std::ssize(kind_names) ? std::optional(static_cast<FindingKind>(index))
                                        : std::nullopt;
}

std::vector<std::string> finding_kinds() { return {kind_names.begin(), first_note_name}; }

std::vector<std::string> note_kinds() { return {first_note_name, kind_names.end()}; }

bool names(const Finding& finding, const std::string& place) {
  const auto is_here = [&](const Port& port) {
    return port.node == place || to_string(port) == place;
  };
  return std::ranges::count(finding.nodes, place) > 0 ||
         std::ranges::any_of(finding.ranks,
                             [&](int rank) { return "rank " + std::to_string(rank) == place; }) ||
         std::ranges::any_of(finding.links, [&](const auto& link) {
           return is_here(link.first) || is_here(link.second);
         });
}

}  // namespace railyard
