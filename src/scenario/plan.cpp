#include "scenario/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <set>

#include "scenario/units.hpp"

namespace mwbench {
namespace {

using Variants = std::vector<std::shared_ptr<const Variant>>;

void check_trial_count(std::size_t trials) {
  if (trials > most_trials) {
    throw UsageError(
        fmt::format("the lists and repeats multiply to more than {} trials; shorten one", most_trials));
  }
}

std::vector<Assignment> values_of(const SettingSpec& row, const Scenario& scenario) {
  if (const auto typed = scenario.settings.find(row.name); typed != scenario.settings.end()) {
    return parse_at(typed->second.place, [&] { return row.parse(typed->second.text); });
  }
  if (row.name == "pattern" || row.name == "size") {
    throw UsageError(
        fmt::format("{}: \"{}\" is missing; add that key or {}", scenario.origin, row.name, row.flag()));
  }
  return row.fallback.empty() ? std::vector<Assignment>{[](Settings&) {}} : row.parse(row.fallback);
}

void check_together(const Settings& settings) {
  if (settings.watermark && !settings.echo()) {
    throw UsageError("a watermark counts unanswered messages, so it needs the pattern echo");
  }
  if (settings.processes() > most_processes) {
    throw UsageError(fmt::format("{} pairs of {} subscribers need {} processes; the limit is {}",
                                 settings.pairs, settings.subscribers, settings.processes(), most_processes));
  }
  if (settings.count_of(settings.length) > most_messages) {
    throw UsageError(fmt::format("rate times duration is over the limit of {} messages", most_messages));
  }
  const auto planned = settings.time_of(settings.length);
  if (planned > 24h * 30) throw UsageError("count over rate is longer than the limit of 30 days");
  if (settings.max_time && planned > settings.max_time) {
    throw UsageError(fmt::format("the trial is planned to take {}, but max_time is {}; raise max_time",
                                 format_time(*planned), format_time(*settings.max_time)));
  }
  if (settings.max_backlog && *settings.max_backlog < settings.size) {
    throw UsageError(
        fmt::format("max_backlog is smaller than one message of {}", format_size(settings.size)));
  }
  if (settings.poll_period * 2 > settings.timeout) {
    throw UsageError("timeout must be at least twice the polling period");
  }
}

/// Every combination of the lists, as runs of settings that differ only in size.
std::vector<std::vector<Settings>> expand(const Scenario& scenario) {
  if (scenario.settings.contains("count") && scenario.settings.contains("duration")) {
    throw UsageError(scenario.settings.at("duration").place + ": give count or duration, not both");
  }
  std::vector<Settings> combinations(1);
  std::vector<Assignment> sizes;
  for (const auto& row : setting_table()) {
    auto values = values_of(row, scenario);
    check_trial_count(combinations.size() * values.size() * std::max<std::size_t>(1, sizes.size()));
    if (row.name == "size") {
      sizes = std::move(values);
      continue;
    }
    std::vector<Settings> next;
    for (const auto& settings : combinations) {
      for (const auto& assign : values) assign(next.emplace_back(settings));
    }
    combinations = std::move(next);
  }
  std::vector<std::vector<Settings>> runs;
  for (auto& settings : combinations) {
    if (!settings.warmup.count && !settings.warmup.duration) {
      settings.warmup.count =
          std::clamp<std::uint64_t>(std::llround(settings.rate.value_or(100) * 5), 1, 100);
    }
    if (settings.ramp && sizes.size() > most_ramp_steps) {
      throw UsageError(fmt::format("{}: a ramp can have at most {} sizes", scenario.origin, most_ramp_steps));
    }
    for (const auto& assign : sizes) {
      assign(settings);
      parse_at(scenario.origin, [&] { check_together(settings); });
      if (!settings.ramp || &assign == &sizes.front()) runs.emplace_back();
      runs.back().push_back(settings);
    }
  }
  return runs;
}

Variants variants_of(const Scenario& scenario, const Registry& registry) {
  for (const auto& given : scenario.transport_options) {
    if (std::ranges::count(registry.absent, given.first, &AbsentAdapter::name) > 0) continue;
    parse_at(scenario.origin + ": transport_options",
             [&] { checked_options(registry.named(given.first), given.second); });
  }
  auto typed = scenario.transports;
  if (typed.empty()) typed.push_back({"fastdds", "the default transport"});
  Variants variants;
  std::set<std::string> labels;
  for (const auto& item : typed) {
    parse_at(item.place, [&] {
      for (auto& variant : parse_variants(item.text, registry, scenario.transport_options)) {
        if (!labels.insert(variant.label).second) {
          throw UsageError(fmt::format("\"{}\" is given twice; tell them apart with label=", variant.label));
        }
        variants.push_back(std::make_shared<Variant>(std::move(variant)));
      }
    });
  }
  return variants;
}

Budget budget_of(const Scenario& scenario, const Settings& settings) {
  if (!scenario.budget) return {};
  return parse_at(scenario.budget->place, [&] {
    auto budget = parse_budget(scenario.budget->text);
    for (const auto& limit : budget) {
      if (limit.metric.group == "rtt_ns" && !settings.echo()) {
        throw UsageError(fmt::format("\"{}\" needs the pattern echo", limit.text));
      }
    }
    return budget;
  });
}

Deployment with_sizes(Deployment deployment, std::vector<std::uint64_t> sizes) {
  const auto& settings = deployment.settings;
  const auto& variant = *deployment.variant;
  auto& workload = deployment.workload;
  workload = {.delivery = settings.delivery,
              .min_size = std::ranges::min(sizes),
              .max_size = std::ranges::max(sizes),
              .subscribers = settings.subscribers,
              .processes = settings.processes(),
              .echo = settings.echo(),
              .flood = settings.flood(),
              .polled = settings.receive != ReceiveMode::event};
  deployment.sizes = std::move(sizes);
  deployment.traits =
      parse_at(variant.label, [&] { return variant.adapter->assess(variant.options, workload); });
  if (variant.options.listener() && workload.polled) {
    deployment.traits.unsupported = "a listener is called by the library, so it needs the receive mode event";
  }
  if (settings.warmup.count == 0) deployment.traits.priming = 0;
  if (deployment.traits.priming > 0) workload.min_size = std::min(workload.min_size, priming_size);
  return deployment;
}

/// The sizes that the transport can carry stay together; each of the others is skipped alone.
void add_deployments(Plan& plan, const Deployment& outline, const std::vector<Settings>& steps) {
  std::vector<std::uint64_t> carried;
  for (const auto& step : steps) {
    auto alone = with_sizes(outline, {step.size});
    if (alone.skipped() || steps.size() == 1) {
      plan.push_back(std::move(alone));
    } else {
      carried.push_back(step.size);
    }
  }
  if (!carried.empty()) plan.push_back(with_sizes(outline, carried));
}

}  // namespace

Settings Deployment::settings_of(std::size_t step) const {
  auto trial = settings;
  trial.size = sizes[step];
  return trial;
}

std::optional<Duration> Deployment::planned_time() const {
  const auto step = settings.time_of(settings.length);
  if (!step) return std::nullopt;
  return *step * static_cast<std::int64_t>(sizes.size()) + settings.time_of(settings.warmup).value_or(0ns);
}

Plan make_plan(const std::vector<Scenario>& scenarios, const Registry& registry, std::size_t repeats,
               std::uint64_t seed) {
  Plan plan;
  std::mt19937_64 random(seed);
  std::size_t trials = 0;
  std::set<std::string> names;
  for (const auto& scenario : scenarios) {
    if (!names.insert(scenario.name).second) {
      throw UsageError(
          fmt::format("two scenarios are named \"{}\"; rename one, or use --repeat", scenario.name));
    }
    const auto runs = expand(scenario);
    auto variants = variants_of(scenario, registry);
    const auto budget = budget_of(scenario, runs.front().front());
    trials += runs.size() * runs.front().size() * variants.size() * repeats;
    check_trial_count(trials);
    for (std::size_t repeat = 1; repeat <= repeats; ++repeat) {
      for (const auto& steps : runs) {
        if (repeats > 1) std::ranges::shuffle(variants, random);
        // Shared, so that every transport meets the same bytes and offsets.
        const auto run_seed = random();
        for (const auto& variant : variants) {
          add_deployments(plan,
                          {.scenario = scenario.name,
                           .variant = variant,
                           .repeat = repeat,
                           .settings = steps.front(),
                           .budget = budget,
                           .seed = run_seed},
                          steps);
        }
      }
    }
  }
  if (!plan.empty() && std::ranges::all_of(plan, &Deployment::skipped)) {
    throw UsageError(fmt::format("no trial can run on {}: {}", plan.front().variant->label,
                                 plan.front().traits.unsupported));
  }
  return plan;
}

std::string digest_of(const Plan& plan) {
  std::size_t digest = 0;
  for (const auto& deployment : plan) {
    auto text = fmt::format("{} {} {} {} {}", digest, deployment.scenario, deployment.variant->label,
                            deployment.seed, fmt::join(deployment.sizes, " "));
    for (const auto& field : to_fields(deployment.settings)) text += " " + to_text(field.second);
    for (const auto& option : deployment.variant->public_options())
      text += " " + option.first + "=" + option.second;
    for (const auto& limit : deployment.budget) text += " " + limit.text;
    digest = std::hash<std::string>()(text);
  }
  return fmt::format("{:016x}", digest);
}

std::size_t count_trials(const Plan& plan) {
  std::size_t trials = 0;
  for (const auto& deployment : plan) trials += deployment.sizes.size();
  return trials;
}

}  // namespace mwbench
