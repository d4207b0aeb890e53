// Most commands can answer in two forms: text for a person or, with --json, one document for a
// script. A Printout holds both, so the code that makes a report need not know which was asked for.
#pragma once

#include <string>

namespace railyard {

struct Printout {
  std::string text;
  std::string json;
};

}  // namespace railyard
