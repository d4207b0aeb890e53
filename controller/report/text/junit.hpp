// Jenkins, GitLab and GitHub's test reporters display test results that are in JUnit's XML format.
// This writes a run's result in that format, so that each case (one run of the workloads under one
// set of faults) appears as a test.
#pragma once

#include "controller/model/result/result.hpp"

namespace railyard {

/// Returns a report with one test for each planned case. A case that did not run is marked as
/// skipped. CI systems count a skipped test as a pass, so the report of an incomplete run also has
/// an extra test that ends in an error.
std::string junit_xml(const Result& result);

}  // namespace railyard
