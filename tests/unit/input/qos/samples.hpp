// Small QoS files that agree with each other, and ways to spoil them.
#pragma once

#include <gmock/gmock.h>

#include "controller/analysis/qos/review.hpp"
#include "controller/input/qos/qos_file.hpp"
#include "controller/model/qos/profile.hpp"
#include "tests/support/refusal.hpp"

namespace railyard::qos {

/// A file of tests/unit/input/qos/files, with each text in `changes` replaced once.
inline std::string sample(const std::string& name,
                          const std::vector<std::pair<std::string, std::string>>& changes = {}) {
  std::string text = read_text("tests/unit/input/qos/files/" + name, 1_MiB);
  for (const auto& [from, to] : changes) {
    text.replace(text.find(from), from.size(), to);
  }
  return text;
}

inline Device device(const std::string& text) { return parse_qos_device(text, "f"); }

inline PortQos first_port(const std::string& text) { return device(text).roce_groups().at(0)->qos; }

inline Names unmodelled(const std::string& text) {
  Names lines;
  std::ranges::transform(device(text).unmodelled, std::back_inserter(lines), &UnmodelledLine::text);
  return lines;
}

/// The files are named f1, f2 and so on. The passages are left out, as their devices are gone.
inline Review reviewed(const Names& texts, const Given& given = {}) {
  std::vector<Device> devices;
  for (const auto& text : texts) {
    devices.push_back(parse_qos_device(text, "f" + std::to_string(devices.size() + 1)));
  }
  Review result = review(devices, given);
  result.passages.clear();
  return result;
}

inline Names checks(const std::vector<Remark>& remarks) {
  Names names;
  std::ranges::transform(remarks, std::back_inserter(names), &Remark::check);
  return names;
}

inline Names findings(const Names& texts, const Given& given = {}) {
  return checks(reviewed(texts, given).findings);
}

inline void expect_refusals(const std::vector<BadInput>& inputs) {
  for (const auto& [text, message] : inputs) {
    EXPECT_THAT(refusal([&] { device(text); }), testing::HasSubstr(message));
  }
}

}  // namespace railyard::qos
