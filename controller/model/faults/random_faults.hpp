// The benchmark of Railyard's diagnosis and the exercises for students both need random faults. A
// FaultDraw draws them for a fabric (an emulated network), each with the places that a correct
// diagnosis would name. A seed must give the same faults with every compiler, so this uses the
// generator's raw output, and none of the standard distributions, whose results differ between
// libraries.
#pragma once

#include <random>

#include "controller/model/fabric/fabric.hpp"

namespace railyard {

struct DrawnFault {
  std::string kind;
  /// The fault's keys other than `kind`, as TOML. It is empty if no fault is to be injected,
  /// because the problem to be found lies in the settings of `workload`.
  std::string table;
  /// Ports, nodes or ranks (as "rank 3"). A correct diagnosis names at least one of them.
  std::vector<std::string> places;
  std::string workload;  ///< The workload to run, or empty if any ordinary one will do.
};

class FaultDraw {
 public:
  FaultDraw(const Fabric& fabric, std::uint64_t seed) : fabric_(fabric), random_(seed) {}

  /// Returns the names of the kinds of fault that can be drawn for this fabric.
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
