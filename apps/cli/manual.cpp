// The manual page and the shell completion, from the same tables as the help.
#include <sstream>

#include "apps/cli/command.hpp"
#include "graph/error.hpp"
#include "graph/version.hpp"
#include "nodes/loading.hpp"

namespace earmark::cli {
namespace {

std::vector<std::string> split_at(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

/// Text that roff prints as it is, and that can be pasted into a shell.
std::string roff(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '.' && (escaped.empty() || escaped.back() == '\n')) escaped += "\\&";
    escaped += letter == '\\'   ? "\\e"
               : letter == '-'  ? "\\-"
               : letter == '\'' ? "\\(aq"
                                : std::string(1, letter);
  }
  return escaped;
}

std::string manual_section(const Command& command) {
  std::string text = fmt::format(".SS {}\n.B {}\n.PP\n", command.name, roff(usage_of(command)));
  for (const std::string& line : split_at(command.summary, '\n')) {
    text += line.empty() ? ".PP\n" : roff(line) + "\n";
  }
  for (const Option& option : command.options) {
    text += fmt::format(".TP\n\\fB\\-\\-{}\\fR \\fI{}\\fR\n{}\n", roff(option.name),
                        roff(option.value_name), roff(option.help));
  }
  return text + fmt::format(".PP\nExample:\n.PP\n.RS\n.EX\n{}\n.EE\n.RE\n", roff(command.example));
}

std::string manual_page() {
  std::string text = fmt::format(R"(.TH EARMARK 1 "" "earmark {}"
.ad l
.nh
.SH NAME
earmark \- find known voices in audio
.SH SYNOPSIS
.B earmark
.I COMMAND
\&...
.SH DESCRIPTION
A PATH is a file, \fIfile\fB:A\fR or \fIfile\fB:B\fR for one side of a call, a folder, a tar or zip
archive, or \fB\-\fR for standard input.
Results go to standard output or \fB\-\-out\fR, and messages to standard error.
.SH COMMANDS
)",
                                 graph::version());
  for (const Command& command : commands()) text += manual_section(command);
  text += ".SH PIPELINES\n";
  for (const std::string& name : builtin_pipeline_names()) {
    text += fmt::format(".TP\n.B {}\n{}\n", roff(name), roff(load_pipeline(name).description));
  }
  return text + R"(.SH EXIT STATUS
0 when done, 1 when \fBverify\fR did not match every file, 2 when the command could not run, and 3
when it finished but some inputs failed.
.SH FILES
Below the folder that earmark is installed in, \fIshare/doc/earmark\fR holds the guides, and
\fIshare/earmark/pipelines\fR copies of the built-in pipelines and of the starter system.
)";
}

/// The words that a command's usage offers as alternatives, or that its summary lists indented.
std::vector<std::string> first_words_of(const Command& command) {
  if (command.positional.starts_with("PIPELINE")) return builtin_pipeline_names();
  std::vector<std::string> phrases = split_at(command.positional, '|');
  for (const std::string& line : split_at(command.summary, '\n')) {
    if (line.starts_with("  ")) phrases.push_back(line);
  }
  std::vector<std::string> words;
  for (const std::string& phrase : phrases) {
    const std::size_t start = phrase.find_first_not_of(" -");
    if (std::islower(phrase.at(start)) == 0) continue;
    words.push_back(phrase.substr(start, phrase.find(' ', start) - start));
  }
  return words;
}

std::string bash_completion() {
  std::vector<std::string> names;
  std::string cases;
  for (const Command& command : commands()) {
    names.push_back(command.name);
    std::vector<std::string> flags{"--help"};
    std::vector<std::string> valued;
    for (const Option& option : command.options) {
      (option.value_name.empty() ? flags : valued).push_back("--" + option.name);
    }
    cases += fmt::format("    {}) first='{}' flags='{}' valued='{}' ;;\n", command.name,
                         graph::join(first_words_of(command), " "), graph::join(flags, " "),
                         graph::join(valued, " "));
  }
  return fmt::format(R"sh(# Completion for earmark. Where it offers nothing, bash offers file names.
_earmark() {{
  local first='' flags='' valued='' words='' pipelines='{}'
  case ${{COMP_WORDS[1]}} in
{}  esac
  if ((COMP_CWORD == 1)); then
    words='{} --help --version'
  elif [[ $3 == --pipeline ]]; then
    words=$pipelines
  elif [[ " $valued " == *" $3 "* ]]; then
    words=''
  elif [[ $2 == -* ]]; then
    words="$flags $valued"
  elif ((COMP_CWORD == 2)); then
    words=$first
  elif ((COMP_CWORD == 3)) && [[ ${{COMP_WORDS[1]}} == pipeline ]]; then
    words=$pipelines
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _earmark earmark
)sh",
                     graph::join(builtin_pipeline_names(), " "), cases, graph::join(names, " "));
}

ExitStatus print_manual(const Arguments& arguments) {
  const std::vector<std::string> forms{"man", "bash"};
  const std::string form = graph::join(arguments.positional, " ");
  if (form != forms[0] && form != forms[1]) {
    graph::fail("unknown form '{}'; {}", form, graph::suggest(form, forms));
  }
  fmt::print("{}", form == forms[0] ? manual_page() : bash_completion());
  return ExitStatus::done;
}

}  // namespace

Command manual_command() {
  return {.name = "manual",
          .summary = "Print the manual page, or the completion script for bash.",
          .positional = "man | bash",
          .min_positional = 1,
          .example = "earmark manual man | man -l -",
          .run = print_manual};
}

}  // namespace earmark::cli
