// Railyard reads the QoS settings of switches and NICs, and reviews whether they agree. Its tests
// start from small sample files that do agree, change one detail, and check what is reported. These
// functions load, change and review the samples.
#pragma once

#include <gmock/gmock.h>

#include "common/lists.hpp"
#include "controller/analysis/qos/review.hpp"
#include "controller/input/qos/qos_file.hpp"
#include "controller/model/qos/profile.hpp"
#include "tests/support/refusal.hpp"

namespace railyard::qos {

/// Returns a file of tests/unit/input/qos/files. For each pair in `changes`, the first occurrence
/// of the first text is replaced with the second.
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

inline bool is_lossless(const std::string& text) { return land(first_port(text), 26, 3).lossless; }

inline Names unmodelled(const std::string& text) {
  return transformed(device(text).unmodelled, &UnmodelledLine::text);
}

/// Reviews the texts as files named f1, f2 and so on. The result's `passages` are cleared, because
/// they refer to devices that exist only inside this function.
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
  return transformed(remarks, &Remark::check);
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
