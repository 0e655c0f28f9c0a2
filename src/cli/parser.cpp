#include "cli/parser.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "cli/command.hpp"
#include "mwbench/errors.hpp"
#include "scenario/text.hpp"
#include "system/host.hpp"

namespace mwbench {
namespace {

void declare(CLI::App& app, const Subcommand& command) {
  auto& parser = *app.add_subcommand(command.name, command.summary);
  // They are kept, so that an unknown flag gets a suggestion and not a list of leftovers.
  parser.allow_extras();
  if (!command.operand.empty()) {
    auto* operand = parser.add_option(command.operand, command.operand_help)->type_name("");
    // Their number is checked later, for a clearer error.
    if (command.most_operands > 1) operand->expected(0, -1)->allow_extra_args();
  }
  for (const auto& flag : command.flags) {
    const auto names = flag.short_name.empty() ? flag.name : flag.short_name + "," + flag.name;
    auto* option =
        flag.value.empty() ? parser.add_flag(names) : parser.add_option(names)->option_text(flag.value);
    option->description(flag.help)->group(flag.group)->take_all();
  }
  std::string footer = "Examples:";
  for (const auto& example : command.examples) footer += "\n  " + example;
  parser.footer(footer);
}

Arguments arguments_of(const CLI::App& parser, const Subcommand& command,
                       const std::vector<std::string>& literal) {
  Arguments arguments;
  std::vector<std::string> known{"--help"};
  for (const auto& flag : command.flags) {
    known.push_back(flag.name);
    if (parser.count(flag.name) > 0) arguments.flags[flag.name] = parser.get_option(flag.name)->results();
  }
  if (!command.operand.empty()) arguments.operands = parser.get_option(command.operand)->results();
  arguments.operands.insert(arguments.operands.end(), literal.begin(), literal.end());
  const auto help = "; see mwbench " + command.name + " --help";
  for (const auto& extra : parser.remaining()) {
    if (!extra.starts_with('-'))
      throw UsageError(fmt::format("{} takes no \"{}\"{}", command.name, extra, help));
    const auto name = extra.substr(0, extra.find('='));
    const auto nearest = suggestion(name, known);
    throw UsageError("unknown flag " + name + (nearest.ends_with('?') ? "; " + nearest : help));
  }
  if (arguments.operands.size() < command.least_operands)
    throw UsageError(command.name + " needs a " + command.operand + help);
  if (arguments.operands.size() > command.most_operands) {
    throw UsageError(command.name + " takes at most " + std::to_string(command.most_operands) + " " +
                     command.operand + help);
  }
  return arguments;
}

}  // namespace

int dispatch(int argc, char** argv) {
  CLI::App app("Measures the latency and throughput of messaging middleware.", "mwbench");
  app.set_version_flag("--version", "mwbench " + mwbench_version());
  app.require_subcommand(0, 1)->allow_extras();
  app.footer("Start with:\n  mwbench list\n  mwbench run ping-pong -t fastdds,mqtt,rabbitmq");
  app.get_formatter()->column_width(26);
  const auto commands = all_subcommands();
  for (const auto& command : commands) declare(app, command);
  // CLI11 2.1 hands what follows "--" back to the main command, so those operands are set aside.
  auto* const dashes = std::find(argv + 1, argv + argc, std::string_view("--"));
  const std::vector<std::string> literal(std::min(dashes + 1, argv + argc), argv + argc);
  try {
    app.parse(static_cast<int>(dashes - argv), argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  std::vector<std::string> names;
  for (const auto& command : commands) {
    if (app.got_subcommand(command.name) && app.remaining().empty()) {
      return command.run(arguments_of(*app.get_subcommand(command.name), command, literal));
    }
    names.push_back(command.name);
  }
  if (app.remaining().empty()) {
    std::cerr << app.help();
    return exit_bad_input;
  }
  const auto typed = app.remaining().front();
  throw UsageError("unknown command \"" + typed + "\"; " + suggestion(typed, names));
}

}  // namespace mwbench
