// A result as report.html: one file, which needs no network and runs no script.
#pragma once

#include "controller/model/result/result.hpp"

namespace railyard {

std::string result_html(const Result& result);

}  // namespace railyard
