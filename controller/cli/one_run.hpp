// What `run` and `sweep` share: a folder for results, and a lab that ends with the command.
#pragma once

#include "controller/site/lab_record.hpp"
#include "controller/site/site.hpp"

namespace railyard {

/// Makes `given`, or railyard-results/`name` if it is empty, so that a folder which cannot be
/// written is found out now and not after minutes of running.
fs::path prepare_output(const std::string& given, const std::string& name);

class TemporaryLab {
 public:
  TemporaryLab(const LabSource& source, const SiteOptions& site);

  [[nodiscard]] AgentLink& agent() const { return *lab_.agent; }
  [[nodiscard]] const LabInfo& info() const { return lab_.info; }

 private:
  std::optional<LabRecord> record_;  ///< Only on the host.
  StartedLab lab_;
};

}  // namespace railyard
