// containerlab's topology files borrow some syntax from the shell: quoted commands, $VARIABLES and
// files of environment variables. These functions read that syntax themselves, and never run a
// shell.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "controller/input/document/input_file.hpp"

namespace railyard {

using Variables = std::map<std::string, std::string>;

/// Splits a command into words at white space, honouring quotes, backslashes and "#" comments.
std::vector<std::string> split_command(std::string_view command, const Place& place);

struct Substituted {
  std::string text;
  Variables used;  ///< The environment variables that the text names and that are set.
};

/// Expands $VAR, ${VAR}, ${VAR:-default} and similar forms from this process's environment, as
/// containerlab does. "$$" gives a dollar sign, and a variable without a value stays as written.
Substituted substitute_variables(std::string_view text, const std::string& file);

/// Parses a file whose lines have the form NAME=value.
Variables parse_env_file(std::string_view text, const std::string& file);

}  // namespace railyard
