// `railyard plan` predicts times and sizes networks by calculation, without running anything. Its
// first argument, the subject, says what to plan: a scenario, a collective, a fabric (a network) or
// a training job. The four subjects share one list of options. Each option names the subjects that
// take it, so that the help can show them and any other subject can refuse it.
#pragma once

#include "controller/analysis/predict/hardware.hpp"
#include "controller/cli/commands.hpp"

namespace railyard {

struct PlanArguments;

/// An option of `plan`. `taken_by` names the subjects that take it, separated by spaces.
struct PlanOption : Option {
  PlanOption(PlanArguments* plan, const char* name, const char* value, const char* taken_by,
             const char* help);

  Names subjects;
};

struct PlanArguments : Subcommand {
  /// The subjects that take the options which describe hosts and their ports.
  static constexpr auto with_hosts = "collective fabric job";
  /// The subjects that take the options for a link's latency and efficiency.
  static constexpr auto with_costs = "collective job";

  std::vector<const PlanOption*> all;  ///< Every PlanOption, each added by its own constructor.
  Option subject{this, "subject", "", "What to plan",
                 one_of({"scenario", "collective", "fabric", "job"}, required)};
  Option file{this, "file", "FILE", "The scenario, or the job"};
  PlanOption fabric{this, "--fabric", "FILE", "scenario",
                    "A fabric in place of the scenario's own"};
  PlanOption seeds{this, "--seeds", "N", "scenario",
                   "How many draws of ECMP paths give the spread (default 8)"};
  PlanOption size{this, "--size", "SIZE", "scenario collective",
                  "Of every collective, as nccl-tests counts it"};
  PlanOption collective{this, "--collective", "NAME", "collective", "Default all_reduce"};
  PlanOption ranks{this, "--ranks", "N,...", "collective", "One count, or several to compare"};
  PlanOption algorithm{this, "--algorithm", "NAME,...", "collective",
                       "ring (default), tree, hierarchical or sharp"};
  PlanOption flop{this, "--flop", "N", "collective", "Work that the ranks share before each call"};
  PlanOption tflops{this, "--tflops", "N", "collective", "What one GPU sustains"};
  PlanOption sites{this, "--sites", "N", "collective", "How many sites share the ranks"};
  PlanOption site_rate{this, "--site-rate", "RATE", "collective", "From one site to the others"};
  PlanOption site_km{this, "--site-km", "KM", "collective", "The length of fibre between sites"};
  PlanOption calibrate{this, "--calibrate", "LOG", "collective",
                       "Fit latency and efficiency to an nccl-tests output"};
  PlanOption link{this, "--link", "KIND", with_costs, "Defaults for roce, infiniband or nvlink"};
  PlanOption efficiency{this, "--efficiency", "SHARE", with_costs,
                        "Of the rate, such as 0.85 or 85%"};
  PlanOption latency{this, "--latency", "TIME", with_costs, "From rank to rank"};
  PlanOption scale_up_efficiency{this, "--scale-up-efficiency", "SHARE", with_costs,
                                 "The same inside a domain"};
  PlanOption scale_up_latency{this, "--scale-up-latency", "TIME", with_costs,
                              "The same inside a domain"};
  PlanOption platform{this, "--platform", "NAME", with_hosts, "A built-in platform, or a file"};
  PlanOption rate{this, "--rate", "RATE", with_hosts, "Of one port, per direction"};
  PlanOption planes{this, "--planes", "N", with_hosts, "Ports a GPU"};
  PlanOption domain{this, "--domain", "N", with_hosts, "GPUs in a scale-up domain"};
  PlanOption scale_up_rate{this, "--scale-up-rate", "RATE", with_hosts, "Of a GPU, per direction"};
  PlanOption oversubscription{this, "--oversubscription", "RATIO", with_hosts,
                              "At the leaves, such as 2 or 2:1"};
  PlanOption gpus{this, "--gpus", "N", "fabric", "The size of the pod"};
  PlanOption hosts{this, "--hosts", "N", "fabric", "The same, in hosts"};
  PlanOption rails{this, "--rails", "N", "fabric", "GPUs a host"};
  PlanOption radix{this, "--radix", "N", "fabric", "Ports a switch (default 64)"};
  PlanOption tiers{this, "--tiers", "N", "fabric", "1, 2 or 3 (default: the fewest)"};
  PlanOption layout{this, "--layout", "KIND", "fabric", "rail (default) or tor"};
  PlanOption output{this, "-o,--output", "FILE", "fabric", "Write the fabric file"};
  PlanOption twin{this, "--twin", "FILE", "fabric",
                  "Write a fabric with the same ratios that fits a lab"};
  JsonFlag json{this};

  /// Returns the option, or throws InputError with an example of a value if it is missing.
  [[nodiscard]] const Option& need(const Option& option, std::string_view example) const;
};

/// Throws InputError if any of `options` is given. The message is the option's name followed by
/// `reason`.
void forbid(std::initializer_list<const Option*> options, std::string_view reason);

/// Returns the rates, latencies and sizes of the hardware to plan for. Each comes from its own
/// option if that is given. Otherwise it comes from the kind of host that --platform names, or else
/// from the usual figures of the kind of link that --link names.
predict::Hardware read_hardware(const PlanArguments& options);

/// Does the work of `railyard plan collective`, and returns what it prints.
Printout plan_collective(const PlanArguments& options);

}  // namespace railyard
