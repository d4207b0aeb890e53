// People who run Railyard in CI want to see the outcome without opening its files. This writes a
// result as GitHub-flavoured Markdown, for a CI job's summary or a comment on a pull request.
#pragma once

#include "controller/model/result/result.hpp"

namespace railyard {

/// Returns the verdict, then what went wrong, then the figures. The text is cut short if it would
/// not fit in a GitHub comment.
std::string markdown_summary(const Result& result);

}  // namespace railyard
