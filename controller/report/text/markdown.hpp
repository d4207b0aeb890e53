// A result as GitHub-flavoured Markdown, for a job's summary or a comment on a pull request.
#pragma once

#include "controller/model/result/result.hpp"

namespace railyard {

/// The verdict, then what went wrong, then the figures. It is cut to fit a comment.
std::string markdown_summary(const Result& result);

}  // namespace railyard
