#include "cli/progress.hpp"
#include "cli/run_output.hpp"
#include "runner/capacity_search.hpp"
#include "runner/interrupt.hpp"
#include "runner/preflight.hpp"
#include "runner/runner.hpp"
#include "scenario/units.hpp"

namespace mwbench {
namespace {

RateSearch::Bounds bounds_from(const Arguments& arguments) {
  const auto rate = [&](const char* flag, const char* otherwise) {
    return parse_at(flag, [&] { return parse_rate(arguments.value(flag).value_or(otherwise)); });
  };
  const double lowest = rate("--min-rate", "10");
  const double highest = rate("--max-rate", "1e8");
  if (lowest < 0.001 || lowest > highest || highest > 1e9) {
    throw UsageError("--min-rate and --max-rate must be in that order, from 0.001 to 1e9");
  }
  return {lowest, std::clamp(1000.0, lowest, highest), highest};
}

/// One deployment for each search.
Plan outlines_from(RunRequest request, double rate, bool own_length) {
  for (auto& scenario : request.scenarios) {
    if (!scenario.streams.empty())
      throw UsageError(scenario.origin + ": capacity searches one rate, so it takes no streams");
    scenario.settings["rate"] = {std::to_string(rate), "--min-rate"};
    scenario.settings.erase("ramp");
    if (own_length) continue;
    scenario.settings.erase("count");
    scenario.settings.erase("duration");
  }
  auto plan = make_plan(request.scenarios, built_registry(), 1, request.seed, request.hosts);
  for (const auto& outline : plan) {
    if (outline.streams.front().budget.empty())
      throw UsageError("capacity needs a budget, such as --budget 'p99<1ms,lost=0'");
    for (const auto& limit : outline.streams.front().budget) {
      if (limit.relation < Limit::Relation::at_least || limit.share) continue;
      throw UsageError("--budget: \"" + limit.text +
                       "\" gets easier as the rate rises, so it cannot bound a search");
    }
  }
  return plan;
}

int exit_status_of(const Summary& summary) {
  if (stop_signal() != 0) return exit_interrupted + stop_signal();
  if (std::ranges::count(summary.capacity, "error", &Capacity::limited_by) > 0) return exit_trial_failed;
  const auto never_held = [](const Capacity& found) { return !found.highest_held && found.lowest_failed; };
  return std::ranges::any_of(summary.capacity, never_held) ? exit_gate_failed : exit_success;
}

void search_all(const Plan& outlines, CapacityRules rules, bool own_length, ResultFolder& folder,
                Runner runner) {
  Progress progress;
  const auto measure = [&](const Deployment& deployment) {
    progress.begin(deployment);
    runner.run(deployment, [&](std::string_view activity, double share) { progress.show(activity, share); });
    return folder.summary().trials.back();
  };
  for (const auto& outline : outlines) {
    if (stop_signal() != 0) return;
    if (own_length) rules.length = outline.streams.front().settings.length;
    folder.add(find_capacity(outline, rules, measure));
  }
}

int capacity(const Arguments& arguments) {
  const RunRequest request(arguments, 3);
  CapacityRules rules{bounds_from(arguments), request.repeats};
  const bool own_length = arguments.value("--count") || arguments.value("--duration");
  const auto outlines = outlines_from(request, rules.bounds.first, own_length);
  Hosts hosts(request.hosts, outlines, built_registry());
  check_machine(outlines, hosts, request.strict);
  rules.memory = hosts.memory();

  catch_stop_signals();
  ResultFolder folder(request.out, request.existing, request.format, fresh_summary(request, hosts));
  search_all(outlines, rules, own_length, folder, {folder, hosts, request.strict});
  save_results(folder);
  print_results(folder, request.json);
  return exit_status_of(folder.summary());
}

}  // namespace

Subcommand capacity_subcommand() {
  auto flags = run_flags({{"--min-rate", "RATE", "The lowest rate to try. Default: 10"},
                          {"--max-rate", "RATE", "The highest rate to try. Default: 1e8"}});
  std::erase_if(flags, [](const Flag& flag) { return flag.name == "--rate" || flag.name == "--ramp"; });
  std::ranges::find(flags, "--repeat", &Flag::name)->help =
      "Trials that must hold at the rate reported. Default: 3";
  std::ranges::find(flags, "--count", &Flag::name)->help =
      "Messages in each trial; by default a second's worth";
  return {
      .name = "capacity",
      .summary = "Find the highest rate at which each transport and size meets a budget",
      .operand = "SCENARIO",
      .operand_help = "Shipped names or JSON files; their rate, count and duration are not used",
      .least_operands = 1,
      .most_operands = any_number,
      .flags = flags,
      .examples = {"mwbench capacity size-sweep --size 64,64KiB --budget 'p99<1ms,lost=0' -t fastdds,mqtt",
                   "mwbench capacity watermark --budget 'p99.9<2ms' --duration 5s --repeat 5"},
      .run = capacity};
}

}  // namespace mwbench
