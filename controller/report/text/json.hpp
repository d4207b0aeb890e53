// The JSON forms of results. Their keys are public: add to them, but never rename or remove.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "controller/model/result/result.hpp"

namespace railyard {

using Json = nlohmann::ordered_json;

/// `Document` only puts off the need for the whole of Json until the call.
template <typename T, typename Document = Json>
Document or_null(const std::optional<T>& value) {
  return value ? Document(*value) : Document();
}

Json fault_json(const Fault& fault);
Json health_json(const Health& health);
Json findings_json(const std::vector<Finding>& findings);

/// Indented, with a final newline. Bytes that are not UTF-8 are replaced.
std::string to_text(const Json& document);
/// The content of result.json.
std::string result_json(const Result& result);

}  // namespace railyard
