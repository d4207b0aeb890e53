#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "controller/cli/commands.hpp"
#include "controller/lab/launch/requirements.hpp"
#include "controller/report/text/json.hpp"

namespace railyard {
namespace {

struct DoctorArguments {
  bool json = false;
};

struct Mode {
  std::string name;
  std::vector<Requirements> needs;
};

int doctor(const DoctorArguments& options) {
  const auto sandbox = sandbox_requirements();
  const auto host = host_requirements();
  const auto rdma = host_rdma_requirements(false);
  const auto containerlab = containerlab_requirements();
  const auto docker = docker_requirements();
  const std::vector<Mode> modes{{"--on sandbox", {sandbox}},
                                {"--on sandbox --launcher containerlab", {sandbox, containerlab}},
                                {"--on host", {host, rdma, containerlab, docker}},
                                {"--on host --launcher netns", {host, rdma}},
                                {"--on host --no-rdma", {host, containerlab, docker}},
                                {"--on hardware", {hardware_requirements()}}};
  std::string text;
  Json entries = Json::array();
  for (const Mode& mode : modes) {
    std::string remedies;
    Json missing = Json::array();
    for (const Requirements& group : mode.needs) {
      for (const Requirement& need : group) {
        if (!need.met) {
          remedies += fmt::format("       needs {}: {}\n", need.name, need.remedy);
          missing.push_back({{"name", need.name}, {"remedy", need.remedy}});
        }
      }
    }
    text += fmt::format("{:5}  {}{}\n{}", missing.empty() ? "ready" : "no", mode.name,
                        entries.empty() ? " (the default)" : "", remedies);
    entries.push_back({{"name", mode.name}, {"ready", missing.empty()}, {"missing", missing}});
  }
  const bool default_works = entries.front()["ready"];
  print(options.json
            ? to_text({{"version", RAILYARD_VERSION}, {"ready", default_works}, {"modes", entries}})
            : text);
  return static_cast<int>(default_works ? ExitCode::ok : ExitCode::machine);
}

}  // namespace

void add_doctor_command(CommandLine& line) {
  auto [command, options] =
      line.add("doctor", "Say what works on this machine, and how to get the rest",
               {"railyard doctor"}, doctor);
  add_json_flag(command, options.json);
}

}  // namespace railyard
