#include "apps/cli/command.hpp"

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "graph/error.hpp"
#include "nodes/audio/forms.hpp"

namespace earmark::cli {
namespace {

namespace po = boost::program_options;

template <class Number>
Number number_in_range(const std::string& name, const std::string& text, Number lowest,
                       Number highest) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || *end != '\0' || !(value >= lowest && value <= highest)) {
    graph::fail("--{} is '{}'; expected a {}number from {} to {}", name, text,
                std::is_integral_v<Number> ? "whole " : "", lowest, highest);
  }
  return value;
}

po::options_description description_of(const Command& command) {
  po::options_description description("Options", 100);
  for (const Option& option : command.options) {
    if (option.value_name.empty()) {
      description.add_options()(option.name.c_str(), option.help.c_str());
    } else {
      description.add_options()(option.name.c_str(),
                                po::value<std::string>()->value_name(option.value_name),
                                option.help.c_str());
    }
  }
  description.add_options()("help,h", "show this help");
  return description;
}

bool is_sqlite_file(const std::string& path) {
  constexpr std::string_view signature = "SQLite format 3";
  std::string head(signature.size(), '\0');
  std::ifstream(path, std::ios::binary).read(head.data(), std::ssize(head));
  return head == signature;
}

/// Where --adapt is a flag, the mode that other commands take would be read as a PATH.
void refuse_adapt_mode(const Command& command, const Arguments& arguments) {
  if (!arguments.has("adapt") || !arguments.text("adapt").empty()) return;
  const std::size_t first_path = command.positional.starts_with("NAME") ? 1 : 0;
  for (std::size_t i = first_path; i < arguments.positional.size(); ++i) {
    const std::string& word = arguments.positional[i];
    if ((word == "off" || word == "unsupervised" || word == "supervised") &&
        !std::filesystem::exists(word)) {
      graph::fail(
          "there is no file '{}', and {}'s --adapt takes no mode; give --adapt alone to adapt, or "
          "leave it out",
          word, command.name);
    }
  }
}

void check_arguments(const Command& command, const Arguments& arguments) {
  if (command.positional.empty() && !arguments.positional.empty()) {
    graph::fail("unexpected '{}'; usage: {}", arguments.positional.front(), usage_of(command));
  }
  if (arguments.positional.size() < command.min_positional) {
    graph::fail("missing {}; usage: {}", command.positional, usage_of(command));
  }
  refuse_adapt_mode(command, arguments);
  std::vector<std::string> files = arguments.positional;
  for (const Option& option : command.options) {
    const auto values = arguments.all(option.name);
    if (option.required && values.empty()) {
      graph::fail("missing --{}; usage: {}", option.name, usage_of(command));
    }
    if (!option.repeatable && values.size() > 1) graph::fail("--{} is given twice", option.name);
    if (option.role == Option::Role::input) files.insert(files.end(), values.begin(), values.end());
  }
  for (const Option& option : command.options) {
    if (option.role != Option::Role::output) continue;
    for (const std::string& output : arguments.all(option.name)) {
      refuse_to_overwrite(output, files);
      files.push_back(output);
    }
  }
}

}  // namespace

std::vector<std::string> Arguments::all(const std::string& name) const {
  return has(name) ? options.at(name) : std::vector<std::string>();
}

std::string Arguments::text(const std::string& name, const std::string& fallback) const {
  return has(name) ? options.at(name).back() : fallback;
}

double Arguments::number(const std::string& name, double fallback, double lowest,
                         double highest) const {
  return has(name) ? number_in_range(name, text(name), lowest, highest) : fallback;
}

std::int64_t Arguments::integer(const std::string& name, std::int64_t fallback, std::int64_t lowest,
                                std::int64_t highest) const {
  return has(name) ? number_in_range(name, text(name), lowest, highest) : fallback;
}

std::size_t Arguments::choice(const std::string& name,
                              const std::vector<std::string>& choices) const {
  const std::string value = text(name, choices.front());
  const auto found = std::ranges::find(choices, value);
  if (found == choices.end()) {
    graph::fail("--{} is '{}'; {}", name, value, graph::suggest(value, choices));
  }
  return found - choices.begin();
}

std::optional<Arguments> parse(const Command& command, const std::vector<std::string>& words) {
  const po::options_description description = description_of(command);
  const auto parsed =
      po::command_line_parser(words)
          .options(description)
          .style(po::command_line_style::default_style & ~po::command_line_style::allow_guessing)
          .allow_unregistered()
          .run();
  Arguments arguments;
  for (const po::option& given : parsed.options) {
    if (given.string_key == "help") return std::nullopt;
    if (given.unregistered) {
      std::vector<std::string> known(command.options.size());
      std::ranges::transform(command.options, known.begin(),
                             [](const Option& option) { return "--" + option.name; });
      const std::string& word = given.original_tokens.front();
      if (command.positional.starts_with("-- ")) {
        graph::fail("unknown option '{}'; usage: {}", word, usage_of(command));
      }
      graph::fail("unknown option '{}'; {}", word, graph::suggest(word, known));
    }
    auto& values =
        given.position_key >= 0 ? arguments.positional : arguments.options[given.string_key];
    values.push_back(given.value.empty() ? "" : given.value.front());
  }
  check_arguments(command, arguments);
  return arguments;
}

std::string usage_of(const Command& command) {
  std::string usage = "earmark " + command.name;
  const bool ends_options = command.positional.starts_with("-- ");
  if (!command.positional.empty() && !ends_options) usage += " " + command.positional;
  for (const Option& option : command.options) {
    if (option.required) usage += fmt::format(" --{} {}", option.name, option.value_name);
  }
  return usage + " [options]" + (ends_options ? " " + command.positional : "");
}

std::string help_of(const Command& command) {
  std::ostringstream options;
  options << description_of(command);
  return fmt::format("Usage: {}\n\n{}\n\n{}\nExample:\n  {}\n", usage_of(command), command.summary,
                     options.str(), command.example);
}

void refuse_to_overwrite(const std::string& output, std::span<const std::string> inputs) {
  std::error_code absent;
  if (output == "-" || std::filesystem::is_directory(output, absent)) return;
  const bool exists = std::filesystem::is_regular_file(output, absent);
  const auto place = [&](const std::string& path) {
    return std::filesystem::absolute(path, absent).lexically_normal();
  };
  for (const std::string& input : inputs) {
    if (exists ? std::filesystem::equivalent(output, input, absent)
               : place(output) == place(input)) {
      graph::fail(
          "the output {} would overwrite {}, which this command also uses; choose another "
          "name",
          output, input);
    }
  }
  if (!exists) return;
  const bool is_database = is_sqlite_file(output);
  if (is_database || audio::is_recording(output)) {
    graph::fail("the output would overwrite {}, which is {}; choose another name", output,
                is_database ? "a database" : "audio or an archive");
  }
}

}  // namespace earmark::cli
