// The hardware that a plan is for: options first, then the platform, then the kind of link.
#pragma once

#include "controller/analysis/predict/cost_model.hpp"
#include "controller/cli/plan_arguments.hpp"
#include "controller/cli/plan_sheet.hpp"

namespace railyard {

struct PlanHardware {
  Sourced<std::int64_t> rails{1};
  Sourced<std::int64_t> planes{1};
  Sourced<BitRate> port_rate{400_Gbps};
  Sourced<double> oversubscription{1};
  Sourced<std::int64_t> domain{1};
  Sourced<BitRate> scale_up_rate;  ///< Zero where it is not known.

  std::string link;  ///< Empty where only a rate is given: the link is then ideal.
  Sourced<double> efficiency{1};
  Sourced<Seconds> latency;
  Sourced<double> scale_up_efficiency{1};
  Sourced<Seconds> scale_up_latency;

  /// Throws InputError if a domain has no rate.
  void require_scale_up_rate() const;
  [[nodiscard]] predict::Interconnect interconnect() const;
  void describe_ports(Sheet& sheet) const;
  /// The ports, with their efficiencies and latencies.
  void describe_links(Sheet& sheet) const;
};

PlanHardware read_hardware(const PlanArguments& arguments);

}  // namespace railyard
