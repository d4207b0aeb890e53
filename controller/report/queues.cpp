#include "controller/report/queues.hpp"

#include <nlohmann/json.hpp>

namespace railyard {

Json links_json(const std::vector<LinkCounters>& links, double /*dilation*/) {
  Json rows = Json::array();
  for (const LinkCounters& link : links) {
    rows.push_back({{"from", to_string(link.from)},
                    {"to", to_string(link.to)},
                    {"bytes", link.bytes.count},
                    {"packets", link.packets},
                    {"drops", link.drops},
                    {"lost", link.lost},
                    {"fcs_errors", link.fcs_errors},
                    {"ecn_marks", 0},
                    {"pause_frames", 0}});
  }
  return rows;
}

Json queue_depths_json(const WorkloadResult& /*workload*/, const Environment& /*environment*/) {
  return nullptr;
}

std::vector<std::string> describe_queues(const CaseResult& /*outcome*/,
                                         const Environment& /*environment*/) {
  return {};
}

}  // namespace railyard
