// A result as a test report, for Jenkins, GitLab and GitHub's test reporters.
#pragma once

#include "controller/model/result/result.hpp"

namespace railyard {

/// A test for each planned case. Readers count a skipped test as green, so a run that is not
/// complete has one more, in error.
std::string junit_xml(const Result& result);

}  // namespace railyard
