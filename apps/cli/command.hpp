#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace earmark::cli {

enum class ExitStatus { done = 0, no_match = 1, could_not_run = 2, some_inputs_failed = 3 };

struct Option {
  /// An output may never be the same file as an input or a positional argument, nor replace a
  /// recording or a database.
  enum class Role { other, input, output };

  std::string name;
  std::string value_name;  ///< Empty for a flag.
  std::string help;
  Role role = Role::other;
  bool required = false;
  bool repeatable = false;
};

/// A parsed command line. Asking for a value of the wrong kind throws a message naming the option.
struct Arguments {
  std::map<std::string, std::vector<std::string>> options;
  std::vector<std::string> positional;

  bool has(const std::string& name) const { return options.contains(name); }
  std::vector<std::string> all(const std::string& name) const;
  std::string text(const std::string& name, const std::string& fallback = "") const;
  double number(const std::string& name, double fallback, double lowest, double highest) const;
  std::int64_t integer(const std::string& name, std::int64_t fallback, std::int64_t lowest,
                       std::int64_t highest) const;
  /// The index of the option's value in `choices`; the first is the default.
  std::size_t choice(const std::string& name, const std::vector<std::string>& choices) const;
};

/// A subcommand. Its help comes from here.
struct Command {
  std::string name;
  std::string summary;
  std::string positional;  ///< As shown in the usage, such as "NAME PATH..."; empty for none.
  std::size_t min_positional = 0;
  std::string example;
  std::vector<Option> options;
  ExitStatus (*run)(const Arguments&) = nullptr;
};

/// Every subcommand, in the order of the help.
std::vector<Command> commands();
/// Throws for an unknown name.
Command command_named(const std::string& name);

/// The arguments after the command's name; nothing when they ask for help.
std::optional<Arguments> parse(const Command& command, const std::vector<std::string>& words);

std::string usage_of(const Command& command);
std::string help_of(const Command& command);

/// Throws when writing `output` would destroy one of `inputs`, any recording or any database.
void refuse_to_overwrite(const std::string& output, std::span<const std::string> inputs);

}  // namespace earmark::cli
