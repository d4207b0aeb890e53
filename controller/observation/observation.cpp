#include "controller/observation/observation.hpp"

#include <map>

namespace railyard {

void accumulate(std::vector<LinkCounters>& total, const std::vector<LinkCounters>& more, int sign) {
  std::map<std::pair<Port, Port>, std::size_t> rows;
  for (std::size_t i = 0; i < total.size(); ++i) {
    rows[{total[i].from, total[i].to}] = i;
  }
  const auto factor = static_cast<std::uint64_t>(sign);  // Unsigned wrap-around subtracts.
  for (const auto& link : more) {
    const auto [row, added] = rows.try_emplace({link.from, link.to}, total.size());
    if (added) {
      total.push_back({link.from, link.to});
    }
    LinkCounters& sum = total[row->second];
    sum.bytes.count += factor * link.bytes.count;
    sum.packets += factor * link.packets;
    sum.drops += factor * link.drops;
  }
}

}  // namespace railyard
