// Writes each shell's completion script from the commands and options that the program has.
#include <fmt/core.h>

#include "controller/cli/commands.hpp"
#include "controller/system/shipped_files.hpp"

namespace railyard {
namespace {

struct CompletionArguments : Subcommand {
  Option shell{this, "shell", "", "The shell", one_of({"bash", "zsh", "fish"}, required)};
};

enum class Paths { none, files, folders };

/// What a shell can offer for an argument's value.
struct Offer {
  std::string words;  ///< Separated by spaces.
  Paths paths = Paths::none;
};

Offer offer_for(const ArgumentWords& argument) {
  Offer offer{join(argument.choices, " ")};
  if (argument.value == "FILE" || argument.value == "PATH") {
    offer.paths = Paths::files;
  } else if (argument.value == "DIR") {
    offer.paths = Paths::folders;
  }
  if (argument.positional == "scenario" || argument.positional == "fabric") {
    offer.words = join(
        shipped_names(argument.positional == "fabric" ? Shipped::fabric : Shipped::scenario), " ");
  }
  return offer;
}

std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (const char letter : text) {
    result += special.find(letter) != std::string_view::npos ? std::string{'\\', letter}
                                                             : std::string{letter};
  }
  return result;
}

/// Quotes the text in a way that bash, zsh and fish all read alike.
std::string quote(std::string_view text) {
  std::string result = "'";
  for (const char letter : text) {
    result += letter == '\'' ? R"('\'')" : std::string{letter};
  }
  return result + "'";
}

constexpr const char* bash_start = R"sh(# Completion for railyard in bash.

# Adds the words of $1 that fit, and with $2, files (-f) or folders (-d).
_railyard_offer() {
  mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -W "$1" -- "$word")
  if [[ -n ${2-} ]]; then
    compopt -o filenames 2>/dev/null
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$2" -- "$word")
  fi
}

_railyard() {
  local word=$2 option=$3
  COMPREPLY=()
  # Bash splits --on=host into three words.
  [[ $option == = ]] && option=${COMP_WORDS[COMP_CWORD - 2]}
  [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]] && return
)sh";

std::string bash_offer(const Offer& offer) {
  return fmt::format("_railyard_offer {}{}", quote(offer.words),
                     offer.paths == Paths::none    ? ""
                     : offer.paths == Paths::files ? " -f"
                                                   : " -d");
}

std::string bash_script(const std::vector<CommandWords>& commands) {
  std::string names;
  std::string cases;
  for (const CommandWords& command : commands) {
    names += command.name + " ";
    cases += fmt::format("    {})\n      case $option in\n", command.name);
    std::vector<std::string> options;
    std::vector<std::string> positionals;
    for (const ArgumentWords& argument : command.arguments) {
      const std::string offer = bash_offer(offer_for(argument));
      options.insert(options.end(), argument.options.begin(), argument.options.end());
      if (argument.options.empty() && (positionals.empty() || positionals.back() != offer)) {
        positionals.push_back(offer);
      } else if (!argument.options.empty() && argument.takes_value) {
        cases += fmt::format("        {}) {}; return ;;\n", join(argument.options, "|"), offer);
      }
    }
    cases += fmt::format("      esac\n      if [[ $word == -* ]]; then {}; else {}; fi ;;\n",
                         bash_offer({join(options, " ")}),
                         positionals.empty() ? ":" : join(positionals, "; "));
  }
  return fmt::format(
      "{}  if ((COMP_CWORD == 1)); then\n    {}\n    return\n  fi\n"
      "  case ${{COMP_WORDS[1]}} in\n{}  esac\n}}\ncomplete -F _railyard railyard\n",
      bash_start, bash_offer({names + "--help --version"}), cases);
}

std::string zsh_action(const Offer& offer) {
  const std::string paths = offer.paths == Paths::files ? "_files" : "_files -/";
  if (offer.words.empty()) {
    return offer.paths == Paths::none ? " " : paths;
  }
  return offer.paths == Paths::none ? fmt::format("({})", offer.words)
                                    : fmt::format("{{compadd {}; {}}}", offer.words, paths);
}

std::string zsh_script(const std::vector<CommandWords>& commands) {
  std::string summaries;
  std::string cases;
  for (const CommandWords& command : commands) {
    summaries += fmt::format("    {}\n", quote(command.name + ":" + command.summary));
    cases += fmt::format("    {}) _arguments -S", command.name);
    for (const ArgumentWords& argument : command.arguments) {
      const std::string help = escaped(argument.help, "[]:");
      const std::string action = zsh_action(offer_for(argument));
      const char* repeat = argument.repeats ? "*" : "";
      if (argument.options.empty()) {
        cases += " \\\n      " + quote(fmt::format("{}:{}:{}", repeat, help, action));
      }
      for (const std::string& option : argument.options) {
        const char* joint = option.starts_with("--") ? "=" : "+";
        cases += " \\\n      " +
                 quote(argument.takes_value
                           ? fmt::format("{}{}{}[{}]:value:{}", repeat, option, joint, help, action)
                           : fmt::format("{}[{}]", option, help));
      }
    }
    cases += " ;;\n";
  }
  return fmt::format(R"sh(#compdef railyard

_railyard() {{
  local -a summaries=(
{}  )
  if ((CURRENT == 2)); then
    _describe command summaries
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
{}  esac
}}

if [[ $zsh_eval_context[-1] == loadautofunc ]]; then _railyard "$@"; else compdef _railyard railyard; fi
)sh",
                     summaries, cases);
}

std::string fish_script(const std::vector<CommandWords>& commands) {
  std::string text = "# Completion for railyard in fish.\ncomplete -c railyard -f\n";
  for (const CommandWords& command : commands) {
    text += fmt::format("complete -c railyard -n __fish_use_subcommand -a {} -d {}\n", command.name,
                        quote(command.summary));
    for (const ArgumentWords& argument : command.arguments) {
      const Offer offer = offer_for(argument);
      text += fmt::format("complete -c railyard -n '__fish_seen_subcommand_from {}'", command.name);
      for (const std::string& option : argument.options) {
        text += option.starts_with("--") ? " -l " + option.substr(2) : " -s " + option.substr(1);
      }
      text += fmt::format(
          "{}{}{} -d {}\n", argument.takes_value && !argument.options.empty() ? " -r" : "",
          offer.paths == Paths::none ? " -f" : " -F",
          offer.words.empty() ? "" : " -a " + quote(offer.words), quote(argument.help));
    }
  }
  return text;
}

int completion(const CompletionArguments& options) {
  const auto script = options.shell.text == "bash"  ? bash_script
                      : options.shell.text == "zsh" ? zsh_script
                                                    : fish_script;
  print(script(options.line->vocabulary()));
  return 0;
}

}  // namespace

void add_completion_command(CommandLine& line) {
  line.add("completion", "Print a shell's completion script",
           {"source <(railyard completion bash)"}, completion);
}

}  // namespace railyard
