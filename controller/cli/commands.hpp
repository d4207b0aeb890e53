// Each command lives in a file of its own, which declares its options, turns them into values,
// calls the lower levels and prints their answer. This header lists the commands, and has what they
// share.
#pragma once

#include "controller/cli/command_line.hpp"
#include "controller/report/text/printout.hpp"

namespace railyard {

void add_run_command(CommandLine& line);
void add_render_command(CommandLine& line);
void add_report_command(CommandLine& line);
void add_compare_command(CommandLine& line);
void add_import_command(CommandLine& line);
void add_sweep_command(CommandLine& line);
void add_merge_command(CommandLine& line);
void add_cabling_command(CommandLine& line);
void add_qos_command(CommandLine& line);
void add_plan_command(CommandLine& line);
void add_check_command(CommandLine& line);
void add_doctor_command(CommandLine& line);
void add_up_down_and_status_commands(CommandLine& line);
void add_exec_command(CommandLine& line);
void add_bench_command(CommandLine& line);
void add_inject_and_heal_commands(CommandLine& line);
void add_capture_command(CommandLine& line);
void add_counters_command(CommandLine& line);
void add_lab_command(CommandLine& line);
void add_transfer_command(CommandLine& line);
void add_image_command(CommandLine& line);
void add_sandbox_command(CommandLine& line);
void add_completion_command(CommandLine& line);

struct JsonFlag : Flag {
  explicit JsonFlag(Subcommand* command) : Flag(command, "--json", "Print one JSON document") {}
};

struct LabOption : Option {
  explicit LabOption(Subcommand* command)
      : Option(command, "--lab", "NAME", "Which lab, if several are up") {}
};

/// Writes a command's result to standard output.
void print(std::string_view text);
/// Prints the form that was asked for, and returns `code` as the command's exit code.
int finish(const Printout& printout, bool json, ExitCode code = ExitCode::ok);

inline ExitCode fabric_verdict(bool is_sound) {
  return is_sound ? ExitCode::ok : ExitCode::fabric_at_fault;
}

/// The path to read for a file argument, in which "-" stands for standard input.
inline std::string input_path(const std::string& file) { return file == "-" ? "/dev/stdin" : file; }

/// Drops a unit that may be left out, such as the "m" of "100m".
Value without_suffix(Value value, std::string_view suffix);

/// Reads a whole number from 1.
int parse_count(std::string_view text);

}  // namespace railyard
