// Scripts read Railyard's results as JSON, and several commands include the same things in theirs,
// such as faults and findings. These functions give each of those one JSON form. The keys are a
// public interface: add to them, but never rename or remove one. The keys of result.json are
// declared through model/result/storage.hpp.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <functional>

#include "controller/model/result/result.hpp"

namespace railyard {

class Storage;

using Json = nlohmann::ordered_json;

/// Returns the value as JSON, or null if there is none. `Document` is always Json. It is a template
/// parameter so that only callers need the full definition of Json, which is slow to compile.
template <typename T, typename Document = Json>
Document or_null(const std::optional<T>& value) {
  return value ? Document(*value) : Document();
}

Json fault_json(const Fault& fault);
Json health_json(const Health& health);
Json findings_json(const std::vector<Finding>& findings);
/// Returns the counters of each link. Their times are divided by `dilation`, the factor by which
/// the emulation runs slower than the real fabric.
Json links_json(const std::vector<LinkCounters>& links, double dilation);
/// Runs `store_value` with a Storage that writes, and returns what it wrote.
Json stored_json(const std::function<void(Storage&)>& store_value);

/// Returns the document as indented text with a final newline. Invalid UTF-8 is replaced.
std::string to_text(const Json& document);
/// Works like to_text(), but puts each list inside a list on one line, like the row of a table.
std::string to_text_with_rows(const Json& document);
/// Returns the content of result.json.
std::string result_json(const Result& result);

}  // namespace railyard
