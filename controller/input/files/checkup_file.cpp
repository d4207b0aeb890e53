#include "controller/input/files/checkup_file.hpp"

#include <nlohmann/json.hpp>

#include "controller/input/document/input_file.hpp"

namespace railyard {
namespace {

Port saved_port(const std::string& name) {
  const auto colon = name.find(':');
  return {name.substr(0, colon), name.substr(colon + 1)};
}

}  // namespace

CheckBaseline read_checkup(const std::string& file, const Fabric& fabric) {
  using Json = nlohmann::ordered_json;
  CheckBaseline baseline;
  try {
    const Json saved = Json::parse(read_text(file, 64_MiB));
    if (saved.at("format") != 1) {
      fail_at({file}, "a later release saved this baseline; upgrade Railyard, or save it again");
    }
    if (saved.at("fabric") != fabric.name) {
      fail_at({file}, "this is a baseline of {}, and the lab is \"{}\"; give that lab's own",
              saved["fabric"].dump(), fabric.name);
    }
    for (const auto& [port, rate] : saved.at("ports_Gbps").items()) {
      baseline.ports[port] = 1_Gbps * rate.get<double>();
    }
    saved.at("ecmp_widths").get_to(baseline.widths);
    for (const char* list : {"findings", "notes"}) {
      for (const Json& entry : saved.at(list)) {
        const auto kind = finding_kind_named(entry.at("kind").get<std::string>());
        Finding finding{.nodes = entry.at("nodes")};
        for (const Json& link : entry.at("links")) {
          finding.links.emplace_back(saved_port(link.at(0)), saved_port(link.at(1)));
        }
        if (kind) {  // A kind that this release does not know can match none of its findings.
          finding.kind = *kind;
          baseline.findings.push_back(std::move(finding));
        }
      }
    }
  } catch (const Json::exception& error) {
    fail_at({file}, "this is not a baseline ({}); make one with `railyard check --save FILE`",
            error.what());
  }
  return baseline;
}

}  // namespace railyard
