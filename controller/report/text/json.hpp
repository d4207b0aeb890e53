// Scripts read Railyard's results as JSON. The keys are public: add to them, but never rename or
// remove one. model/result/storage.hpp declares those of result.json.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <functional>

#include "controller/model/result/result.hpp"

namespace railyard {

class Storage;

using Json = nlohmann::ordered_json;

/// `Document` only puts off the need for the whole of Json until the call.
template <typename T, typename Document = Json>
Document or_null(const std::optional<T>& value) {
  return value ? Document(*value) : Document();
}

Json fault_json(const Fault& fault);
Json health_json(const Health& health);
Json findings_json(const std::vector<Finding>& findings);
Json links_json(const std::vector<LinkCounters>& links, double dilation);
/// Runs `store_value` with a Storage that writes, and returns what it wrote.
Json stored_json(const std::function<void(Storage&)>& store_value);

/// Indented, with a final newline. Bytes that are not UTF-8 are replaced.
std::string to_text(const Json& document);
/// The same, but a list inside a list takes one line, like the row of a table.
std::string to_text_with_rows(const Json& document);
/// The content of result.json.
std::string result_json(const Result& result);

}  // namespace railyard
