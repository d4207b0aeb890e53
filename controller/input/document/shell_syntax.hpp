// The parts of shell syntax that input files borrow. No shell ever runs.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "controller/input/document/input_file.hpp"

namespace railyard {

using Variables = std::map<std::string, std::string>;

/// Splits at blanks, and honours quotes, backslashes and "#" comments.
std::vector<std::string> split_command(std::string_view command, const Place& place);

struct Substituted {
  std::string text;
  Variables used;  ///< Those that the text names and that are set.
};

/// Expands $VAR, ${VAR} and ${VAR:-default} with its relatives from this process's environment,
/// as containerlab does: "$$" is a dollar, and a variable without a value stays as written.
Substituted substitute_variables(std::string_view text, const std::string& file);

/// Lines of NAME=value.
Variables parse_env_file(std::string_view text, const std::string& file);

}  // namespace railyard
