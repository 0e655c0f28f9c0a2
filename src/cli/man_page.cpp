#include <fmt/format.h>

#include <utility>

#include "cli/command.hpp"
#include "cli/reference.hpp"
#include "scenario/scenario.hpp"
#include "system/host.hpp"

namespace mwbench {
namespace {

/// One line of text, which can be neither a request nor an escape.
std::string roff(std::string_view text) {
  std::string line = "\\&";
  for (const char letter : text) {
    line += letter == '\\'   ? "\\e"
            : letter == '-'  ? "\\-"
            : letter == '\'' ? "\\(aq"
                             : std::string(1, letter);
  }
  return line + '\n';
}

std::string entry(std::string_view term, std::string_view meaning) {
  return ".TP\n.B " + roff(term) + roff(meaning);
}

std::string section_on(const Subcommand& command) {
  auto text = ".SS " + roff("mwbench " + command.name + " " + command.operand) + roff(command.summary + ".");
  if (!command.operand.empty()) text += entry(command.operand, command.operand_help);
  auto group = Flag().group;
  for (const auto& flag : command.flags) {
    if (std::exchange(group, flag.group) != flag.group) text += ".PP\n" + roff(group + ":");
    text += entry(
        fmt::format("{}{} {}", flag.short_name.empty() ? "" : flag.short_name + ", ", flag.name, flag.value),
        flag.help);
  }
  text += ".PP\n.EX\n";
  for (const auto& example : command.examples) text += roff(example);
  return text + ".EE\n";
}

}  // namespace

std::string man_page() {
  auto page = fmt::format(
      ".TH MWBENCH 1 \"\" \"mwbench {}\"\n.SH NAME\nmwbench \\- measure the latency and throughput of "
      "messaging middleware\n"
      ".SH SYNOPSIS\n.B mwbench\n.I COMMAND\n[flags]\n.SH COMMANDS\n",
      mwbench_version());
  for (const auto& command : all_subcommands()) page += section_on(command);
  page += ".SH SCENARIOS\n" +
          roff("Besides these, a scenario is a JSON file whose keys are the settings of run.");
  for (const auto& name : shipped_scenario_names()) page += entry(name, load_scenario(name).description);
  page += ".SH TRANSPORTS\n" + roff("Options follow their transport, as in -t fastdds,path=shm,mqtt,qos=0.");
  for (const auto& adapter : built_registry().adapters) {
    page += ".SS " + roff(adapter.name) + roff(adapter.summary + ".");
    for (const auto& row : option_table(adapter)) {
      page += entry(fmt::format("{}={}", row.name, fmt::join(row.choices, "|")),
                    row.fallback.empty() ? row.help : row.help + ". Default: " + row.fallback);
    }
  }
  return page + ".SH EXIT STATUS\n" + entry("0", "Every trial was measured, and any gate passed") +
         entry("1", "A budget was missed, or a regression found") +
         entry("2", "Bad input; nothing was started") + entry("3", "A trial failed, or lost messages") +
         entry("4", "A gate could not judge") +
         entry("128 + signal", "Interrupted; what was measured is saved");
}

}  // namespace mwbench
