#include <fmt/format.h>

#include "cli/command.hpp"
#include "report/text_table.hpp"
#include "scenario/passwords.hpp"
#include "scenario/scenario.hpp"
#include "scenario/settings.hpp"
#include "scenario/text.hpp"

namespace mwbench {
namespace {

std::string describe_absence(const AbsentAdapter& adapter) {
  return "not in this build: install " + adapter.packages + " and build again";
}

void show_everything(TerminalText& out, const Registry& registry) {
  TextTable scenarios{{{}, {}}};
  for (const auto& name : shipped_scenario_names())
    scenarios.rows.push_back({{name, load_scenario(name).description}});
  TextTable transports{{{}, {}, {}}};
  for (const auto& adapter : registry.adapters) {
    transports.rows.push_back({{adapter.name, adapter.library, adapter.summary}});
    if (const auto obstacle = obstacle_to(adapter)) {
      transports.rows.push_back({{"", "cannot run:", *obstacle}, Tone::warning});
      continue;
    }
    for (const auto& [choice, cause] : obstructed_choices(adapter))
      transports.rows.push_back({{"", choice + ":", cause}, Tone::warning});
  }
  for (const auto& adapter : registry.absent)
    transports.rows.push_back({{adapter.name, "", describe_absence(adapter)}, Tone::warning});
  out.line("Scenarios", Tone::strong).table(scenarios).line();
  out.line("Transports", Tone::strong).table(transports).line();
  out.line("mwbench list NAME shows a scenario's settings or a transport's options.", Tone::faint);
}

std::string accepted_values(const OptionSpec& row) {
  static constexpr std::array kinds{"text", "", "true|false", "number", "size", "path", "URL", "secret"};
  return row.kind == OptionKind::choice ? fmt::format("{}", fmt::join(row.choices, "|"))
                                        : kinds.at(static_cast<std::size_t>(row.kind));
}

/// Choices that need a program which is not installed.
void show_obstacles(TerminalText& out, const Adapter& adapter) {
  if (const auto obstacle = obstacle_to(adapter)) {
    out.line().line("It cannot run here: " + *obstacle, Tone::warning);
    return;
  }
  for (const auto& [choice, cause] : obstructed_choices(adapter))
    out.line(fmt::format("{}: {}", choice, cause), Tone::warning);
}

void show_transport(TerminalText& out, const Adapter& adapter) {
  TextTable table{{{"option"}, {"values"}, {"default"}, {"meaning"}}};
  for (const auto& row : option_table(adapter))
    table.rows.push_back({{row.name, accepted_values(row), row.fallback, row.help}});
  out.line(adapter.name + ": " + adapter.summary, Tone::strong).table(table);
  show_obstacles(out, adapter);
}

void show_scenario(TerminalText& out, const Scenario& scenario) {
  TextTable table{{{"setting"}, {"value"}, {"meaning"}}};
  for (const auto& row : setting_table()) {
    const auto given = scenario.settings.find(row.name);
    if (given != scenario.settings.end()) {
      table.rows.push_back({{row.name, given->second.text, row.help}});
    } else if (row.name != "count" || !scenario.settings.contains("duration")) {
      table.rows.push_back({{row.name, row.fallback, row.help}, Tone::faint});
    }
  }
  for (const auto& typed : scenario.transports)
    table.rows.push_back({{"transports", without_url_passwords(typed.text), "Used unless -t is given"}});
  for (const auto& [transport, options] : scenario.transport_options) {
    for (const auto& [name, value] : options) {
      table.rows.push_back({{fmt::format("{}.{}", transport, name), without_url_passwords(value),
                             "Applies whenever that transport runs"}});
    }
  }
  if (scenario.budget)
    table.rows.push_back({{"budget", scenario.budget->text, "What every trial must meet"}});
  for (const auto& stream : scenario.streams) {
    std::vector<std::string> own;
    own.reserve(stream.settings.size());
    for (const auto& [name, typed] : stream.settings) own.push_back(fmt::format("{} {}", name, typed.text));
    if (stream.budget) own.push_back("budget " + stream.budget->text);
    if (stream.alone) own.emplace_back("also run alone");
    table.rows.push_back({{"stream", stream.name, fmt::format("{}", fmt::join(own, "; "))}});
  }
  out.line(scenario.name + ": " + scenario.description, Tone::strong).table(table);
}

void show_named(TerminalText& out, const Registry& registry, const std::string& typed) {
  const auto name = canonical_name(typed);
  auto known = shipped_scenario_names();
  if (std::ranges::count(known, name, canonical_name) > 0) return show_scenario(out, load_scenario(typed));
  for (const auto& adapter : registry.adapters) {
    if (adapter.name == name) return show_transport(out, adapter);
    known.push_back(adapter.name);
  }
  if (const auto absent = std::ranges::find(registry.absent, name, &AbsentAdapter::name);
      absent != registry.absent.end()) {
    out.line(name + ": " + describe_absence(*absent), Tone::warning);
  } else if (access(typed.c_str(), F_OK) == 0) {
    show_scenario(out, load_scenario(typed));
  } else {
    throw UsageError(
        fmt::format("no scenario or transport is named \"{}\"; {}", typed, suggestion(typed, known)));
  }
}

int list(const Arguments& arguments) {
  TerminalText out(wants_colour(STDOUT_FILENO));
  if (arguments.operands.empty()) {
    show_everything(out, built_registry());
  } else {
    show_named(out, built_registry(), arguments.operands.front());
  }
  print(out.text());
  return exit_success;
}

}  // namespace

Subcommand list_subcommand() {
  return {.name = "list",
          .summary = "Show the scenarios and transports, or the settings or options of one",
          .operand = "NAME",
          .operand_help = "A scenario or transport",
          .most_operands = 1,
          .examples = {"mwbench list", "mwbench list ping-pong", "mwbench list mqtt"},
          .run = list};
}

}  // namespace mwbench
