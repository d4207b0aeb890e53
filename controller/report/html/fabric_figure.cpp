// Shows the load on the cables while a group of workloads ran. A drawing of the fabric is followed
// by a table of the cables that are marked, dropped packets or were busiest.
#include <algorithm>

#include "common/text.hpp"
#include "controller/report/html/page.hpp"
#include "controller/report/html/stage_view.hpp"

namespace railyard::html {
namespace {

constexpr std::size_t most_cables_listed = 8;
constexpr std::size_t least_cables_listed = 3;

struct CableUse {
  const Cable* cable = nullptr;
  Load up;  ///< The direction away from the hosts.
  Load down;
  std::uint64_t drops = 0;
  Markup signs;

  [[nodiscard]] double share() const { return std::max(up.share, down.share); }
  [[nodiscard]] std::string name() const {
    return to_string(cable->a) + " to " + to_string(cable->b);
  }
};

CableUse use_of(const Cable& cable, const StageView& stage) {
  CableUse use{&cable};
  for (const auto& [load, key] : {std::pair(&use.up, std::pair(cable.a, cable.b)),
                                  std::pair(&use.down, std::pair(cable.b, cable.a))}) {
    const auto found = stage.loads.find(key);
    *load = found != stage.loads.end() ? found->second : Load{.rate = cable.rate};
    use.drops += load->counters != nullptr ? load->counters->drops : 0;
  }
  for (const Mark& mark : stage.marks) {
    use.signs += mark.covers(cable.a, cable.b) ? mark_sign(mark) : "";
  }
  return use;
}

std::string load_text(const Load& load, bool timed) {
  const std::string bytes = to_string(load.counters != nullptr ? load.counters->bytes : Bytes{});
  return timed ? fmt::format("{}, {}", bytes, percent(load.share)) : bytes;
}

std::string rate_text(const CableUse& use) {
  const BitRate least = std::min(use.up.rate, use.down.rate);
  return to_string(least) + (least < use.cable->rate ? " of " + to_string(use.cable->rate) : "");
}

Markup cable_table(std::vector<CableUse> uses, bool timed) {
  const auto interest = [](const CableUse& use) {
    return std::tuple(!use.signs.empty(), use.drops, use.share());
  };
  std::ranges::stable_sort(uses, std::greater(), interest);
  const auto notable = static_cast<std::size_t>(std::ranges::count_if(
      uses, [](const CableUse& use) { return !use.signs.empty() || use.drops > 0; }));
  uses.resize(
      std::min(uses.size(), std::clamp(notable + 1, least_cables_listed, most_cables_listed)));
  Table table({{notable > 0 ? "Marked, lossy and busiest cables" : "Busiest cables", "name"},
               {"Rate", "number"},
               {"Sent", "number"},
               {"Sent back", "number"},
               {"Drops", "number"}});
  for (const CableUse& use : uses) {
    table.add({markup("{} {}", use.name(), use.signs), rate_text(use), load_text(use.up, timed),
               load_text(use.down, timed), std::to_string(use.drops)});
  }
  return table.finish();
}

}  // namespace

Markup fabric_figure(const Fabric& fabric, const StageView& stage) {
  std::vector<CableUse> uses;
  std::vector<DrawnCable> drawn;
  for (const Cable& cable : stage.cables) {
    const CableUse& use = uses.emplace_back(use_of(cable, stage));
    drawn.push_back({cable.a, cable.b, shade_of(use.share()), stage.down.contains(cable.b),
                     fmt::format("{}, {}\nsent {}\nsent back {}\n{}", use.name(), rate_text(use),
                                 load_text(use.up, stage.timed), load_text(use.down, stage.timed),
                                 counted(use.drops, "drop"))});
  }
  Markup legend = cable_legend(0, false, "idle");
  for (int shade = 1; shade <= darkest_shade; ++shade) {
    legend += cable_legend(shade, false, shade_range(shade));
  }
  legend += stage.down.empty() ? "" : cable_legend(0, true, "down");
  legend += marks_legend(stage.marks);
  return figure("Cable load under " + stage.title, draw_fabric(fabric, drawn, stage.marks), legend,
                stage.timed ? "The busier direction's mean, as a share of the rate that the cable "
                              "had under the lasting faults."
                            : "A workload that fails has no time, so these are shares of the "
                              "busiest cable's bytes.") += cable_table(uses, stage.timed);
}

}  // namespace railyard::html
