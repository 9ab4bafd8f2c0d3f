#include "cli/completion.hpp"

#include <fmt/ranges.h>

#include "core/text.hpp"

namespace gradex::cli {
namespace {

constexpr std::string_view bash_script = R"sh(# shellcheck shell=bash
_gradex() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}}
  local start=1 command='' offers='' files='' head='' i
  for ((i = 2; i < COMP_CWORD; ++i)); do
    [[ ${{COMP_WORDS[i]}} != -- ]] || start=$((i + 1))
  done
  ((start == COMP_CWORD)) || command=${{COMP_WORDS[start]}}
  [[ $previous != = ]] || previous=${{COMP_WORDS[COMP_CWORD - 2]}}
  [[ $current != = ]] || current=''
{}  [[ $current != *,* ]] || head=${{current%,*}},
  mapfile -t COMPREPLY < <(compgen -P "$head" -W "$offers" -- "${{current##*,}}")
  [[ -z $files ]] || compopt -o default 2>/dev/null
  return 0
}}
complete -F _gradex gradex
)sh";

constexpr std::string_view zsh_script = R"sh(#compdef gradex
_gradex() {{
  local current=$words[CURRENT] previous=$words[CURRENT-1] start=2 command='' offers='' files='' i
  for ((i = 3; i < CURRENT; ++i)); do
    [[ $words[i] != -- ]] || start=$((i + 1))
  done
  ((start == CURRENT)) || command=$words[start]
{}  [[ -z $files ]] || _files
  compset -P '*,'
  compadd -- ${{=offers}}
}}
if [[ $funcstack[1] == _gradex ]]; then _gradex "$@"; else compdef _gradex gradex; fi
)sh";

constexpr std::string_view fish_preamble = R"sh(function __gradex_command_is
    set -l words (commandline -opc)
    set -l start (math (contains --index -- -- $words; or echo 1) + 1)
    test "$words[$start]" = "$argv[1]"
end
complete -c gradex -f
)sh";

bool takes_a_path(const Flag& flag) {
  return flag.value.find("FILE") != npos || flag.value.find("DIR") != npos || flag.value == "SPEC";
}

std::string offers_for(const Flag& flag) {
  return fmt::format("offers='{}' files='{}'", fmt::join(flag.choices, " "),
                     takes_a_path(flag) ? "yes" : "");
}

/// A case statement, valid in both bash and zsh, that sets `offers` and `files`.
std::string offer_cases(std::span<const Command> commands) {
  std::string cases;
  std::vector<std::string> names;
  for (const Command& command : commands) {
    names.push_back(command.name);
    std::vector<std::string> spellings{"--help"};
    Flag positional;
    for (const Flag& flag : command.flags) {
      if (flag.is_positional()) positional = flag;
      if (flag.is_positional()) continue;
      std::vector<std::string> patterns;
      for (const std::string& name : split(flag.names, ','))
        patterns.push_back(fmt::format("'{} {}'", command.name, spellings.emplace_back(name)));
      if (!flag.value.empty())
        cases += fmt::format("    {}) {} ;;\n", fmt::join(patterns, " | "), offers_for(flag));
    }
    cases += fmt::format(
        "    '{} '*)\n      {}\n      [[ $current != -* && -n $offers$files ]] || offers='{}' "
        "files='' ;;\n",
        command.name, offers_for(positional), fmt::join(spellings, " "));
  }
  return fmt::format(
      "  case \"$command $previous\" in\n    ' '* | 'help help') offers='{}' ;;\n{}  esac\n",
      fmt::join(names, " "), cases);
}

std::string fish_description(std::string_view help) {
  std::string text = " -d '";
  for (const char c : help.substr(0, std::min(help.find(';'), help.find(" (default"))))
    text += c == '\'' ? "\\'" : std::string(1, c);
  return text + "'";
}

std::string fish_line(const Command& command, const Flag& flag) {
  std::string line = fmt::format("complete -c gradex -n '__gradex_command_is {}'", command.name);
  if (!flag.is_positional()) {
    for (const std::string& name : split(flag.names, ','))
      line += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
    if (!flag.value.empty()) line += " -r";
  }
  line += takes_a_path(flag) ? " -F" : " -f";
  if (!flag.choices.empty()) line += fmt::format(" -a '{}'", fmt::join(flag.choices, " "));
  return line + fish_description(flag.help) + "\n";
}

std::string fish_script(std::span<const Command> commands) {
  std::string script{fish_preamble};
  for (const Command& command : commands) {
    script += fmt::format("complete -c gradex -n __gradex_command_is -a {}{}\n", command.name,
                          fish_description(command.summary));
    for (const Flag& flag : command.flags) script += fish_line(command, flag);
  }
  return script;
}

}  // namespace

std::string completion_script(std::span<const Command> commands, Shell shell) {
  if (shell == Shell::fish) return fish_script(commands);
  return fmt::format(fmt::runtime(shell == Shell::bash ? bash_script : zsh_script),
                     offer_cases(commands));
}

}  // namespace gradex::cli
