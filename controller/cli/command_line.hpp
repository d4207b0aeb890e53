// The little of CLI11 that commands need, so that only one file has to compile it.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace railyard {

class Argument {
 public:
  explicit Argument(CLI::Option* option) : option_(option) {}
  Argument required();
  Argument one_of(const std::vector<std::string>& choices);

 private:
  CLI::Option* option_;
};

/// A name without dashes is a positional argument; `value` stands for an option's value in the
/// help.
class Subcommand {
 public:
  Subcommand(CLI::App* app, std::vector<std::string>* trailing) : app_(app), trailing_(trailing) {}
  Argument option(const std::string& name, std::string& target, const std::string& value,
                  const std::string& help);
  Argument option(const std::string& name, std::vector<std::string>& target,
                  const std::string& value, const std::string& help);
  void flag(const std::string& name, bool& target, const std::string& help);
  /// Requires another program's command line, which follows "--".
  void trailing_command(std::vector<std::string>& target);

 private:
  CLI::App* app_;
  std::vector<std::string>* trailing_;
};

/// An option or a positional argument, as shell completion needs it.
struct ArgumentWords {
  std::vector<std::string> options;  ///< "-o" and "--output".
  std::string positional;            ///< The name of an argument that is no option.
  std::string value;                 ///< What stands for the value in the help.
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

  /// Adds a command whose arguments fill an `Options`, and whose `action` gives the exit code.
  template <typename Options>
  std::pair<Subcommand, Options&> add(const std::string& name, const std::string& summary,
                                      const std::vector<std::string>& examples,
                                      int (*action)(const Options&)) {
    auto options = std::make_shared<Options>();
    return {add_action(name, summary, examples, [options, action] { return action(*options); }),
            *options};
  }

  /// Parses the arguments and runs the command that they name.
  int run(int argc, char** argv);
  /// The commands that the help lists.
  [[nodiscard]] std::vector<CommandWords> vocabulary() const;

 private:
  /// A command without a summary is left out of the help.
  Subcommand add_action(const std::string& name, const std::string& summary,
                        const std::vector<std::string>& examples, std::function<int()> action);

  std::unique_ptr<CLI::App> app_;
  std::vector<std::string> trailing_;
  std::function<int()> chosen_;
};

}  // namespace railyard
