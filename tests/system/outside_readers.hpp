// Railyard writes XML, Markdown and JSON for other programs to read. These functions pass such
// output to independent parsers and validators, so that tests see it as a user's tools would.
#pragma once

#include "tests/system/support.hpp"

namespace railyard {

/// Evaluates an XPath expression with libxml2. Throws unless the XML is well formed.
std::string xpath(const std::string& xml, const std::string& expression);
/// Renders Markdown with GitHub's parser, and lets raw HTML through. The result is wrapped in one
/// root element, so that xpath() can read it.
std::string rendered_markdown(const std::string& markdown);

/// Returns the schema in the file schemas/NAME.schema.json.
json shipped_schema(const std::string& name);
/// Returns python-jsonschema's complaints about each document, or "" for one that is valid.
Words schema_errors(const json& schema, const std::vector<json>& documents);
/// Returns a stricter copy of a result's schema, which refuses keys that it does not describe.
json closed_schema(json schema);

}  // namespace railyard
