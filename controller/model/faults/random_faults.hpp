// Draws faults for a fabric, each with what a right diagnosis would say. A seed gives the same
// faults with every compiler, so only the generator's own output is used, and no distribution.
#pragma once

#include <random>

#include "controller/model/fabric/fabric.hpp"

namespace railyard {

struct DrawnFault {
  std::string kind;
  std::string table;  ///< As a scenario writes it. Empty if the workload is the fault.
  std::vector<std::string> places;  ///< Ports, nodes or "rank 3": a finding must name one.
  std::string workload;             ///< Empty for any of the ordinary ones.
};

class FaultDraw {
 public:
  FaultDraw(const Fabric& fabric, std::uint64_t seed) : fabric_(fabric), random_(seed) {}

  /// Those that this fabric can have.
  [[nodiscard]] std::vector<std::string> kinds() const;
  DrawnFault draw(const std::string& kind);

  template <typename Item>
  const Item& pick(const std::vector<Item>& items) {
    return items[random_() % items.size()];
  }

 private:
  double between(double least, double most);
  [[nodiscard]] std::vector<std::string> nodes(std::initializer_list<Role> roles) const;
  DrawnFault on_cable(const std::string& kind, const std::string& keys, bool has_direction);
  DrawnFault swap();
  DrawnFault config();
  DrawnFault ecmp();
  DrawnFault background();

  const Fabric& fabric_;
  std::mt19937_64 random_;
};

}  // namespace railyard
