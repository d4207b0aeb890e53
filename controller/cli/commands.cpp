#include "controller/cli/commands.hpp"

#include <unistd.h>

#include "controller/system/fd.hpp"

namespace railyard {

void print(std::string_view text) { write_all(STDOUT_FILENO, text); }

void add_json_flag(Subcommand& command, bool& json) {
  command.flag("--json", json, "Print one JSON document");
}

void add_lab_option(Subcommand& command, std::string& lab) {
  command.option("--lab", lab, "NAME", "Which lab, if several are up");
}

}  // namespace railyard
