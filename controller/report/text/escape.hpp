// Makes a user's text stay text in the files that other programs read.
#pragma once

#include <string>
#include <string_view>

namespace railyard {

/// For an element's content.
std::string xml_text(std::string_view text);
/// With its quotes.
std::string xml_attribute(std::string_view text);

/// On one line, which something else must begin. A word that could be markup, a link, a mention or
/// an emoji becomes code: GitHub and GitLab find the last three even behind a backslash.
std::string markdown_text(std::string_view text);
std::string markdown_cell(std::string_view text);
/// A fenced block, with its final newline.
std::string markdown_block(std::string_view text);

/// One cell. An apostrophe goes before what a spreadsheet would take for a formula.
std::string csv_text(std::string_view text);

}  // namespace railyard
