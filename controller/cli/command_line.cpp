#include "controller/cli/command_line.hpp"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "common/lists.hpp"

namespace railyard {
namespace {

constexpr const char* overview = R"(Examples:
  railyard run configs/scenarios/demo.toml     what a slow cable and two miswires cost
  railyard up topologies/dual-plane.toml       a lab that stays up
  railyard exec leaf-a1 -- vtysh
  railyard COMMAND --help

Exit codes: 0 done, 1 the fabric is at fault, 2 bad input, 3 this machine cannot run it,
4 the measurement cannot be trusted.)";

ArgumentWords words_of(const CLI::Option& option) {
  ArgumentWords words{.positional = option.nonpositional() ? "" : option.get_name(true),
                      .value = option.get_type_name(),
                      .help = option.get_description(),
                      .takes_value = option.get_items_expected_max() > 0,
                      .repeats = option.get_expected_max() > 1};
  for (const std::string& name : option.get_snames()) {
    words.options.push_back("-" + name);
  }
  for (const std::string& name : option.get_lnames()) {
    words.options.push_back("--" + name);
  }
  // Option's constructor writes the choices as the value's name.
  if (words.value.find('|') != std::string::npos) {
    words.choices = split(words.value, '|');
  }
  return words;
}

}  // namespace

Option::Option(Subcommand* command, const std::string& name, const std::string& value,
               const std::string& help, const OptionRules& rules)
    : Value{.type = Type::word, .text = rules.preset} {
  // Errors name "-o,--output" by its long form.
  place.file = key = split(name, ',').back();
  CLI::Option* option = command->parser->add_option(name, text, help);
  option->type_name(value)->required(rules.required);
  if (const Names& choices = rules.choices; !choices.empty()) {
    option->type_name(join(choices, "|"))->check([choices](const std::string& word) {
      return contains(choices, word)
                 ? ""
                 : fmt::format("\"{}\" is not a choice: {}", word, suggest(word, choices));
    });
  }
}

OptionList::OptionList(Subcommand* command, const std::string& name, const std::string& value,
                       const std::string& help, const OptionRules& rules) {
  CLI::Option* option = command->parser->add_option(name, static_cast<Names&>(*this), help);
  option->type_name(value)->required(rules.required)->allow_extra_args(!name.starts_with('-'));
}

OptionList::OptionList(Subcommand* command)
    : OptionList(command, "command", "", "The command and its arguments, after --") {
  command->parser->parse_complete_callback([this, &trailing = command->line->trailing_] {
    insert(end(), trailing.begin(), trailing.end());
    trailing.clear();
    if (empty()) {
      throw CLI::RequiredError("a command after --");
    }
  });
}

Flag::Flag(Subcommand* command, const std::string& name, const std::string& help) {
  command->parser->add_flag(name, given_, help);
}

CommandLine::CommandLine()
    : app_(std::make_unique<CLI::App>("Real RoCE collectives across an emulated AI-cluster fabric.",
                                      "railyard")) {
  app_->set_version_flag("--version", "railyard " RAILYARD_VERSION);
  app_->require_subcommand(1);
  app_->footer(overview);
}

CommandLine::~CommandLine() = default;

Subcommand CommandLine::add_action(const std::string& name, const std::string& summary,
                                   const Names& examples, std::function<int()> action) {
  CLI::App* command = app_->add_subcommand(name, summary);
  command->group("Commands");
  command->footer("Examples:\n  " + join(examples, "\n  "));
  command->final_callback([this, action = std::move(action)] { chosen_ = action; });
  return {command, this};
}

std::vector<CommandWords> CommandLine::vocabulary() const {
  std::vector<CommandWords> commands;
  for (const CLI::App* command : std::as_const(*app_).get_subcommands({})) {
    commands.push_back({command->get_name(), command->get_description()});
    for (const CLI::Option* option : command->get_options()) {
      commands.back().arguments.push_back(words_of(*option));
    }
  }
  return commands;
}

int CommandLine::run(int argc, char** argv) {
  const std::string first = argc > 1 ? argv[1] : "";
  // CLI11 would interpret the words after "--", which belong to another program.
  char** const end = argv + argc;
  char** const dashes = std::find(argv, end, std::string_view("--"));
  trailing_.assign(std::min(dashes + 1, end), end);
  try {
    app_->parse(static_cast<int>(dashes - argv), argv);
    if (!trailing_.empty()) {
      throw CLI::ExtrasError(trailing_);
    }
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) {
      return app_->exit(error);
    }
    if (!app_->get_subcommands().empty()) {
      throw InputError("{}; see `railyard {} --help`", error.what(), first);
    }
    const Names names = transformed(vocabulary(), &CommandWords::name);
    throw InputError(first.empty()
                         ? "no command given\n\n" + app_->help()
                         : fmt::format("\"{}\" is not a command: {} See `railyard --help`", first,
                                       suggest(first, names)));
  }
  return chosen_();
}

}  // namespace railyard
