#include "cli/run_flags.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "scenario/expansion.hpp"
#include "scenario/text.hpp"
#include "scenario/units.hpp"

namespace mwbench {
namespace {

Typed all_values(const Arguments& arguments, const std::string& flag) {
  return {fmt::format("{}", fmt::join(arguments.values(flag), ",")), flag};
}

Scenario overrides_from(const Arguments& arguments) {
  Scenario overrides;
  for (const auto& row : setting_table()) {
    const auto flag = row.flag();
    const auto last = arguments.value(flag);
    if (!last) continue;
    overrides.settings[row.name] =
        row.shape == SettingSpec::Shape::list ? all_values(arguments, flag) : Typed{*last, flag};
  }
  if (arguments.value("--budget")) overrides.budget = all_values(arguments, "--budget");
  for (const auto& text : arguments.values("--transports")) overrides.transports.push_back({text, "-t"});
  return overrides;
}

/// As in "-t fastdds mqtt".
void refuse_transport_as_scenario(const std::string& operand) {
  const auto name = canonical_name(split(operand, ',').front());
  if (std::ranges::count(built_registry().adapters, name, &Adapter::name) > 0 &&
      access(operand.c_str(), F_OK) != 0) {
    throw UsageError(
        name + " is a transport, not a scenario; list transports after -t with commas, as in -t tcp,udp");
  }
}

std::vector<Scenario> scenarios_from(const Arguments& arguments) {
  const auto overrides = overrides_from(arguments);
  std::vector<Scenario> scenarios;
  for (const auto& operand : arguments.operands) {
    refuse_transport_as_scenario(operand);
    scenarios.emplace_back(load_scenario(operand)).override_with(overrides);
  }
  return scenarios;
}

std::size_t repeats_from(const Arguments& arguments, std::size_t otherwise) {
  return parse_at("--repeat", [&] {
    const auto repeats = parse_count(arguments.value("--repeat").value_or(std::to_string(otherwise)));
    if (repeats < 1 || repeats > most_trials)
      throw UsageError(fmt::format("must be from 1 to {}", most_trials));
    return repeats;
  });
}

SampleFormat format_from(const Arguments& arguments) {
  const auto typed = arguments.value("--format").value_or("csv");
  const auto name = parse_at("--format", [&] { return parse_choice(typed, {"csv", "json", "none"}); });
  if (name == "none") return SampleFormat::none;
  return name == "json" ? SampleFormat::json : SampleFormat::csv;
}

ResultFolder::Existing existing_from(const Arguments& arguments) {
  using enum ResultFolder::Existing;
  const bool overwrites = arguments.is_on("--overwrite");
  if (!arguments.is_on("--resume")) return overwrites ? overwrite : refuse;
  if (overwrites || !arguments.value("--out"))
    throw UsageError("--resume needs the folder of the earlier run as --out, and no --overwrite");
  return resume;
}

}  // namespace

std::vector<Flag> run_flags(const std::vector<Flag>& own) {
  std::vector<Flag> flags{
      {"--transports", "LIST",
       "Transports and their options, such as fastdds,mqtt,qos=0; or all. Default: fastdds", "-t"},
      {"--budget", "LIMITS", "What every trial must meet, such as 'p99<500us,lost=0'"},
      {"--repeat", "N", "Run each trial N times, in fresh processes and interleaved"},
      {"--seed", "N", "Seed of the order, offsets and payloads. Default: 1"},
      {"--out", "DIR", "The result folder. Default: mwbench-results/TIMESTAMP"},
      {"--overwrite", "", "Replace the results that the folder holds"},
      {"--format", "FORMAT", "Samples as csv, json or none"},
      {"--json", "", "Print JSON instead of the table"},
      {"--strict", "",
       "Refuse or fail trials without the priority, pinning, memory locking and idle-state hold asked for"}};
  flags.insert(flags.end(), own.begin(), own.end());
  const std::string hosts = "Several hosts. A ROLE is publisher, subscriber or broker";
  flags.insert(
      flags.end(),
      {{"--launch", "ROLE=COMMAND",
        "Run the role behind a command such as 'ssh robot'. Repeat it to spread the role over hosts", "",
        hosts},
       {"--address", "ROLE=IP",
        "Where other hosts reach the role's host, in the order of --launch. Default: 127.0.0.1", "", hosts},
       {"--remote-executable", "[ROLE=]PATH",
        "Where mwbench is behind the launchers. Default: the path that it has here", "", hosts}});
  for (const auto& row : setting_table()) {
    const bool list = row.shape == SettingSpec::Shape::list;
    const bool is_switch = row.shape == SettingSpec::Shape::flag;
    flags.push_back({row.flag(),
                     is_switch ? ""
                     : list    ? "LIST"
                               : "VALUE",
                     row.fallback.empty() || is_switch ? row.help : row.help + ". Default: " + row.fallback,
                     "",
                     "Settings, which win over the scenario's. A LIST is 64,1KiB or 64..1MiB or 64..1MiB:x4 "
                     "or 1..20:+1"});
  }
  return flags;
}

RunRequest::RunRequest(const Arguments& arguments, std::size_t usual_repeats)
    : scenarios(scenarios_from(arguments)),
      hosts(parse_host_plan(arguments.values("--launch"), arguments.values("--address"),
                            arguments.values("--remote-executable"))),
      repeats(repeats_from(arguments, usual_repeats)),
      seed(parse_at("--seed", [&] { return parse_count(arguments.value("--seed").value_or("1")); })),
      out(arguments.value("--out")),
      existing(existing_from(arguments)),
      format(format_from(arguments)),
      strict(arguments.is_on("--strict")),
      json(arguments.is_on("--json")) {}

}  // namespace mwbench
