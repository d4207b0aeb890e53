// This fault changes the fields or the seed that switches hash to choose among equal paths.
#include <algorithm>

#include "controller/lab/agent/faults/active_faults.hpp"
#include "controller/system/namespaces.hpp"

namespace railyard {
namespace {

class EcmpFault final : public ActiveFault {
 public:
  EcmpFault(const Fault& fault, const LabParts& lab) {
    std::map<std::string, std::string> wanted;
    if (fault.hash == HashInput::addresses) {
      wanted = {{"net/ipv4/fib_multipath_hash_policy", "0"},
                {"net/ipv6/fib_multipath_hash_policy", "3"},
                {"net/ipv6/fib_multipath_hash_fields",
                 "3"}};  // IPv6's policy 0 would hash the flow label.
    }
    if (fault.hash_seed) {
      wanted["net/ipv4/fib_multipath_hash_seed"] =
          std::to_string(*fault.hash_seed);  // For both families.
    }
    for (const auto& [name, node] : lab.nodes) {
      if (fault.node.empty() ? !is_host(lab.fabric, name) : name == fault.node) {
        const NetworkVisit visit(node.pid);
        for (const auto& [sysctl, value] : wanted) {
          changes_.push_back({node.pid, sysctl, read_sysctl(sysctl), value});
          write_sysctl(sysctl, value);
        }
      }
    }
  }

  bool confirm() override {
    return std::ranges::all_of(changes_, [](const Change& change) {
      const NetworkVisit visit(change.node);
      return read_sysctl(change.sysctl) == change.value;
    });
  }

  std::string heal() override {
    std::string leftovers;
    for (const Change& change : changes_) {
      const NetworkVisit visit(change.node);
      write_sysctl(change.sysctl, change.before);
      leftovers +=
          read_sysctl(change.sysctl) == change.before ? "" : change.sysctl + " is not as it was\n";
    }
    return leftovers;
  }

 private:
  struct Change {
    pid_t node = 0;
    std::string sysctl;
    std::string before;
    std::string value;
  };

  std::vector<Change> changes_;
};

}  // namespace

std::unique_ptr<ActiveFault> start_ecmp(const Fault& fault, const LabParts& lab) {
  return std::make_unique<EcmpFault>(fault, lab);
}

}  // namespace railyard
