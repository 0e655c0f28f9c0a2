#include "cli/command.hpp"
#include "cli/reference.hpp"
#include "scenario/text.hpp"

namespace mwbench {
namespace {

int generate(const Arguments& arguments) {
  const std::map<std::string, std::string (*)()> makers{{"man", man_page},
                                                        {"bash", bash_completion},
                                                        {"zsh", zsh_completion},
                                                        {"fish", fish_completion},
                                                        {"schema", scenario_schema}};
  print(makers.at(parse_choice(arguments.operands.front(), {"man", "bash", "zsh", "fish", "schema"}))());
  return exit_success;
}

}  // namespace

Subcommand generate_subcommand() {
  return {.name = "generate",
          .summary = "Print the man page, a shell's completions, or the JSON Schema of scenario files",
          .operand = "WHAT",
          .operand_help = "man, bash, zsh, fish or schema",
          .least_operands = 1,
          .most_operands = 1,
          .examples = {"mwbench generate schema > scenario.schema.json", "source <(mwbench generate bash)"},
          .run = generate};
}

}  // namespace mwbench
