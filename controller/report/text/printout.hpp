// Most commands answer in two forms: text for a person, or with --json, one document for a script.
#pragma once

#include <string>

namespace railyard {

struct Printout {
  std::string text;
  std::string json;
};

}  // namespace railyard
