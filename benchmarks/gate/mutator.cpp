#include "benchmarks/gate/mutator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <random>

#include "common/errors.hpp"
#include "common/text.hpp"

namespace railyard {
namespace {

/// Edits the config of one switch, which it draws. A new line that starts with "*" is one of those
/// that do the harm.
class Editor {
 public:
  Editor(const LabSource& lab, std::mt19937_64& random) : fabric_(lab.fabric), random_(random) {
    std::ranges::copy_if(fabric_.nodes, std::back_inserter(switches_),
                         [](const Node& node) { return node.role != Role::host; });
    node_ = pick(switches_);
    lines_ = split(lab.files.at(node_.name + "/frr.conf").content, '\n');
  }

  void wrong_asn() {
    const std::uint32_t other = pick(switches_).asn;
    if (below(2) == 0 && other != node_.asn) {
      replace(find("router bgp"), fmt::format("*router bgp {}", other));
    } else {
      const std::string wrong = below(4) == 0 ? "internal" : std::to_string(other + below(3));
      replace(find(" neighbor fabric remote-as"), "* neighbor fabric remote-as " + wrong);
    }
  }

  void filter() {
    const std::string subnet = pick(fabric_.host_ports).subnet;
    switch (below(6)) {
      case 0:
        return apply("prefix-list F", {"*ip prefix-list F seq 5 deny " + subnet,
                                       "ip prefix-list F seq 10 permit any"});
      case 1:
        return apply("prefix-list F",
                     {fmt::format("*ip prefix-list F permit {} le 30", fabric_.plane_prefixes[0])});
      case 2:
        return apply("route-map F",
                     {"*ip prefix-list P seq 5 permit " + subnet, "*route-map F deny 10",
                      "* match ip address prefix-list P", "exit", "route-map F permit 20", "exit"});
      case 3:
        return apply("route-map F",
                     {"*ip prefix-list P seq 5 permit " + subnet, "route-map F permit 10",
                      "* match ip address prefix-list P", "exit"});
      case 4:
        return apply("filter-list F", {fmt::format("*bgp as-path access-list F seq 5 deny _{}_",
                                                   pick(switches_).asn),
                                       "bgp as-path access-list F seq 10 permit .*"});
      default:
        return apply(pick(Names{"route-map UNDEFINED", "prefix-list UNDEFINED"}), {});
    }
  }

  /// Changes a digit, or drops a letter.
  void typo() {
    const std::size_t index = any_command();
    std::string line = lines_[index];
    std::size_t at = 0;
    do {
      at = below(line.size());
    } while (std::isalnum(static_cast<unsigned char>(line[at])) == 0);
    if (std::isdigit(static_cast<unsigned char>(line[at])) != 0) {
      line[at] = static_cast<char>('0' + (line[at] - '0' + 1 + below(9)) % 10);
    } else {
      line.erase(at, 1);
    }
    replace(index, "*" + line);
  }

  void missing_line() {
    const std::size_t index = any_command();
    notes_.push_back("without " + std::string(trim(lines_[index])));
    lines_.erase(lines_.begin() + static_cast<std::ptrdiff_t>(index));
  }

  void prepend() {
    const Names numbers(1 + below(3), std::to_string(node_.asn));
    apply("route-map LONG",
          {"route-map LONG permit 10", "* set as-path prepend " + join(numbers, " "), "exit"});
  }

  void maximum_paths() { replace(find("  maximum-paths"), "*  maximum-paths 1"); }

  void harmless() {
    const std::size_t in_bgp = find(" neighbor fabric timers");
    const std::size_t in_family = find("  maximum-paths");
    switch (below(8)) {
      case 0:
        return insert(
            in_bgp,
            {pick(Names{" neighbor fabric description underlay", " neighbor fabric timers 1 3",
                        " bgp log-neighbor-changes", " bgp bestpath compare-routerid"})});
      case 1:
        return replace(find("router bgp"), fmt::format("router bgp {}", 64600 + below(100)));
      case 2:
        return replace(in_family, fmt::format("  maximum-paths {}", 2 + below(31)));
      case 3:
        return insert(in_family, {pick(Names{"  redistribute connected",
                                             "  neighbor fabric soft-reconfiguration inbound",
                                             "  neighbor fabric maximum-prefix 1000"})});
      case 4:
        return apply("prefix-list SANE", {"ip prefix-list SANE seq 5 deny 192.168.0.0/16 le 32",
                                          "ip prefix-list SANE seq 10 permit 10.0.0.0/8 le 32"});
      case 5:
        return apply("route-map TAG",
                     {"route-map TAG permit 10", " set community 65000:1 additive", "exit"});
      case 6:
        return apply("filter-list SANE", {"bgp as-path access-list SANE seq 5 deny _64999_",
                                          "bgp as-path access-list SANE seq 10 permit .*"});
      default:
        return insert(find("router bgp"), {"ip route 192.0.2.0/24 blackhole"});
    }
  }

  Change finish(const std::string& kind, bool is_harmless) {
    Change change{kind, is_harmless, node_.name, "", join(notes_, "; ")};
    for (int number = 1; const std::string& line : lines_) {
      const bool is_marked = line.starts_with('*');
      change.config += line.substr(is_marked ? 1 : 0) + "\n";
      if (is_marked) {
        change.lines.insert(number);
      }
      ++number;
    }
    return change;
  }

 private:
  /// The standard's distributions differ between libraries, and its generators do not.
  std::size_t below(std::size_t count) { return random_() % count; }

  template <typename Item>
  Item pick(const std::vector<Item>& items) {
    return items[below(items.size())];
  }

  [[nodiscard]] std::size_t find(std::string_view beginning) const {
    return static_cast<std::size_t>(
        std::ranges::find_if(lines_,
                             [&](const auto& line) { return line.starts_with(beginning); }) -
        lines_.begin());
  }

  /// Draws a line that is no comment, description or end of a block.
  std::size_t any_command() {
    for (;;) {
      const std::size_t index = below(lines_.size());
      const std::string first = split(lines_[index], ' ').front();
      if (!contains({"!", "description", "exit", "exit-address-family"}, first)) {
        return index;
      }
    }
  }

  void insert(std::size_t index, const Names& lines) {
    lines_.insert(lines_.begin() + static_cast<std::ptrdiff_t>(index), lines.begin(), lines.end());
    for (const std::string& line : lines) {
      notes_.emplace_back(trim(std::string_view(line).substr(line.starts_with('*') ? 1 : 0)));
    }
  }

  void replace(std::size_t index, const std::string& line) {
    lines_.erase(lines_.begin() + static_cast<std::ptrdiff_t>(index));
    insert(index, {line});
  }

  /// Defines a policy, and applies it in one direction to one neighbour or to all.
  void apply(const std::string& policy, const Names& definition) {
    Names neighbours{"fabric"};
    for (const std::string& line : lines_) {
      if (line.ends_with("interface peer-group fabric")) {
        neighbours.push_back(split(line, ' ')[1]);
      }
    }
    const std::string neighbour = pick(neighbours);
    const std::string direction = pick(Names{"in", "out"});
    insert(find("  maximum-paths"),
           {fmt::format("*  neighbor {} {} {}", neighbour, policy, direction)});
    insert(find("router bgp"), definition);
  }

  const Fabric& fabric_;
  std::mt19937_64& random_;
  std::vector<Node> switches_;
  Node node_;
  Names lines_;
  Names notes_;
};

}  // namespace

std::vector<Change> draw_changes(const LabSource& lab, std::uint64_t seed, std::size_t suspect,
                                 std::size_t harmless) {
  constexpr int most_draws = 100'000;
  const std::vector<std::pair<std::string, void (Editor::*)()>> kinds{
      {"wrong ASN", &Editor::wrong_asn}, {"filter", &Editor::filter},
      {"typo", &Editor::typo},           {"missing line", &Editor::missing_line},
      {"prepend", &Editor::prepend},     {"maximum-paths", &Editor::maximum_paths}};
  std::mt19937_64 random(seed);
  std::vector<Change> changes;
  for (int draw = 0; changes.size() < suspect + harmless; ++draw) {
    if (draw == most_draws) {
      throw InputError("the fabric has too few different changes; ask for fewer");
    }
    const bool is_harmless = changes.size() * harmless / (suspect + harmless) !=
                             (changes.size() + 1) * harmless / (suspect + harmless);
    const auto& [kind, edit] = kinds[random() % kinds.size()];
    Editor editor(lab, random);
    (editor.*(is_harmless ? &Editor::harmless : edit))();
    Change change = editor.finish(is_harmless ? "harmless" : kind, is_harmless);
    if (std::ranges::count(changes, change.config, &Change::config) == 0) {
      changes.push_back(std::move(change));
    }
  }
  return changes;
}

}  // namespace railyard
