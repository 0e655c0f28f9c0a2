#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/reference.hpp"
#include "scenario/scenario.hpp"

namespace mwbench {
namespace {

std::string transport_names() {
  std::string names = "all";
  for (const auto& adapter : built_registry().adapters) names += " " + adapter.name;
  return names;
}

/// Besides files.
std::string operands_of(const Subcommand& command) {
  const auto scenarios = fmt::format("{}", fmt::join(shipped_scenario_names(), " "));
  if (command.operand == "NAME") return scenarios + transport_names().substr(3);
  if (command.operand == "WHAT") return "man bash zsh fish schema";
  return command.operand == "SCENARIO" ? scenarios : "";
}

/// For double quotes, in any of the three shells.
std::string plain(std::string text) {
  std::erase_if(
      text, [](char letter) { return std::string_view("\"\\$`[]").find(letter) != std::string_view::npos; });
  return text;
}

}  // namespace

std::string bash_completion() {
  std::string names;
  std::string cases;
  for (const auto& command : all_subcommands()) {
    names += command.name + " ";
    std::string flags = "--help";
    for (const auto& flag : command.flags) flags += " " + flag.name;
    cases += fmt::format("    {}) flags=\"{}\" words=\"{}\" ;;\n", command.name, flags, operands_of(command));
  }
  return fmt::format(R"sh(_mwbench() {{
  local typed=${{COMP_WORDS[COMP_CWORD]}} before=${{COMP_WORDS[COMP_CWORD - 1]}} flags="--help --version" words="{}" prefix=""
  ((COMP_CWORD == 1)) || case ${{COMP_WORDS[1]}} in
{}  esac
  if [[ $typed == -* ]]; then
    words=$flags
  elif [[ $before == -t || $before == --transports ]]; then
    words="{}" prefix=${{typed%"${{typed##*,}}"}}
  elif [[ $before == --* ]]; then
    words=""
  fi
  mapfile -t COMPREPLY < <(compgen -P "$prefix" -W "$words" -- "${{typed#"$prefix"}}")
}}
complete -o default -F _mwbench mwbench
)sh",
                     names, cases, transport_names());
}

std::string zsh_completion() {
  std::string names;
  std::string cases;
  for (const auto& command : all_subcommands()) {
    names += fmt::format(" \"{}:{}\"", command.name, plain(command.summary));
    cases += fmt::format("  {}) _arguments", command.name);
    for (const auto& flag : command.flags) {
      const auto values = flag.name == "--transports" ? "_sequence compadd - " + transport_names() : "_files";
      for (const auto& name : {flag.short_name, flag.name}) {
        if (name.empty()) continue;
        cases += fmt::format(" \\\n    \"*{}[{}]{}\"", name, plain(flag.help),
                             flag.value.empty() ? "" : fmt::format(":{}:{}", flag.value, values));
      }
    }
    cases += fmt::format(" \\\n    \"*:operand:{{compadd {}; _files}}\" ;;\n", operands_of(command));
  }
  return fmt::format(
      "#compdef mwbench\nif ((CURRENT == 2)); then\n  local -a names=({})\n  _describe command names\n  "
      "return\nfi\n"
      "shift words\n((CURRENT--))\ncase $words[1] in\n{}esac\n",
      names, cases);
}

std::string fish_completion() {
  std::string script;
  for (const auto& command : all_subcommands()) {
    const auto within = fmt::format("complete -c mwbench -n '__fish_seen_subcommand_from {}'", command.name);
    script += fmt::format("complete -c mwbench -n __fish_use_subcommand -f -a {} -d \"{}\"\n{} -a '{}'\n",
                          command.name, plain(command.summary), within, operands_of(command));
    for (const auto& flag : command.flags) {
      const auto values = flag.name == "--transports" ? " -x -a '" + transport_names() + "'" : " -r";
      script += fmt::format("{} -l {}{}{} -d \"{}\"\n", within, flag.name.substr(2),
                            flag.short_name.empty() ? "" : " -s " + flag.short_name.substr(1),
                            flag.value.empty() ? "" : values, plain(flag.help));
    }
  }
  return script;
}

}  // namespace mwbench
