// Every command has options, which must be listed in its help, parsed, and named in errors. A
// command declares each of them once, as a member of a struct, in the order of its help:
//
//   struct CaptureArguments : Subcommand {
//     Option port{this, "port", "NODE:PORT", "Where to listen", required};
//     Option count{this, "-c,--count", "N", "Stop after this many packets"};
//   };
//
// The library CLI11 does the parsing. It is slow to compile, so only command_line.cpp includes it.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "controller/input/document/document.hpp"

namespace CLI {
class App;
}  // namespace CLI

namespace railyard {

class CommandLine;

/// The base of each command's struct of arguments. Its members register themselves with `parser`.
struct Subcommand {
  CLI::App* parser;
  CommandLine* line;
};

struct OptionRules {
  bool required = false;
  std::string preset;  ///< The value of an option that is not given.
  Names choices;       ///< The values that are allowed. If it is empty, any value is.
};

inline const OptionRules required{.required = true};
inline OptionRules preset(const char* value) { return {.preset = value}; }
inline OptionRules one_of(const Names& choices, OptionRules rules = {}) {
  rules.choices = choices;
  return rules;
}

// In the constructors of Option, OptionList and Flag, a `name` without dashes is that of a
// positional argument, and `value` is the word that stands for the value in the help, such as FILE.
// The parser keeps the address of each Option, OptionList and Flag, and fills it in later.

/// An argument with one value. It derives from Value, the type that holds a value read from an
/// input file, and so shares its checks: `option.as_int(1, 8)` checks a range, and names the option
/// in its error.
struct Option : Value {
  Option(Subcommand* command, const std::string& name, const std::string& value,
         const std::string& help, const OptionRules& rules = {});
  Option(const Option&) = delete;

  /// Returns true if the option has a value. An empty word counts as no value.
  explicit operator bool() const { return !text.empty(); }

  /// Sets `target` to the option's value, which must be from `least` to `most`. Leaves `target`
  /// alone if the option is not given.
  template <typename Target>
  void read_int(Target& target, int least, int most) const {
    target = *this ? Target(as_int(least, most)) : target;
  }

  /// Calls `parser` on the text, and puts the option's name before any error.
  template <typename Parsed>
  Parsed parse(Parsed (*parser)(std::string_view)) const {
    try {
      return parser(text);
    } catch (const InputError& error) {
      fail(error.what());
    }
  }
  template <typename Parsed>
  std::optional<Parsed> parse_if_given(Parsed (*parser)(std::string_view)) const {
    return *this ? std::optional(parse(parser)) : std::nullopt;
  }
};

/// An option that may be repeated, or a positional argument of several words.
struct OptionList : Names {
  OptionList(Subcommand* command, const std::string& name, const std::string& value,
             const std::string& help, const OptionRules& rules = {});
  /// Makes a list that receives the words after "--". They are the command line of another program,
  /// as in `railyard exec h1 -- ip route`.
  explicit OptionList(Subcommand* command);
  OptionList(const OptionList&) = delete;
};

/// An option without a value, such as --json. It converts to true if it was given.
class Flag {
 public:
  Flag(Subcommand* command, const std::string& name, const std::string& help);
  Flag(const Flag&) = delete;
  operator bool() const { return given_; }

 private:
  bool given_ = false;
};

/// Describes an option or a positional argument, for the shell completion scripts.
struct ArgumentWords {
  std::vector<std::string> options;  ///< An option's spellings, such as "-o" and "--output".
  std::string positional;            ///< A positional argument's name. It is empty for an option.
  std::string value;  ///< The word that stands for the value in the help, such as FILE.
  std::vector<std::string> choices;
  std::string help;
  bool takes_value = false;
  bool repeats = false;
};

struct CommandWords {
  std::string name;
  std::string summary;
  std::vector<ArgumentWords> arguments;
};

class CommandLine {
 public:
  CommandLine();
  ~CommandLine();

  /// Adds a command. If the user names it, its arguments are parsed into an `Arguments`, and
  /// `action` is called with them and returns the exit code.
  template <std::derived_from<Subcommand> Arguments>
  void add(const std::string& name, const std::string& summary, const Names& examples,
           int (*action)(const Arguments&)) {
    auto arguments = std::make_shared<std::unique_ptr<Arguments>>();
    arguments->reset(new Arguments{
        add_action(name, summary, examples, [arguments, action] { return action(**arguments); })});
  }

  /// Parses the arguments, runs the command that they name, and returns its exit code.
  int run(int argc, char** argv);
  /// Describes every command and its arguments, for the shell completion scripts.
  [[nodiscard]] std::vector<CommandWords> vocabulary() const;

 private:
  friend struct OptionList;

  Subcommand add_action(const std::string& name, const std::string& summary, const Names& examples,
                        std::function<int()> action);

  std::unique_ptr<CLI::App> app_;
  std::vector<std::string> trailing_;  ///< The words after "--".
  std::function<int()> chosen_;        ///< The action of the command that the user named.
};

}  // namespace railyard
