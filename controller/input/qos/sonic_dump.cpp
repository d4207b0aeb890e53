// A dump of SONiC's database has keys such as "QUEUE|Ethernet0|3" where config_db.json has tables.
#include <nlohmann/json.hpp>

#include "controller/input/document/json_input.hpp"
#include "controller/input/qos/vendors.hpp"

namespace railyard::qos {

JsonInput sonic_tables(std::string_view json, const std::string& file) {
  JsonInput root = JsonInput::parse(json, file);
  nlohmann::json tables;
  for (const auto& key : root.keys()) {
    const auto bar = key.find('|');
    if (bar != std::string::npos && root[key]) {
      // redis-dump wraps each entry's fields.
      const JsonInput fields = root[key]["type"].shown() == "hash" ? root[key]["value"] : root[key];
      tables[key.substr(0, bar)][key.substr(bar + 1)] =
          nlohmann::json::parse(fields.shown(), nullptr, false);
    }
  }
  return tables.empty() ? root : JsonInput::parse(tables.dump(), file);
}

}  // namespace railyard::qos
