#include "controller/report/text/json.hpp"

#include <nlohmann/json.hpp>

namespace railyard {

std::string to_text(const Json& document) {
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace railyard
