#include "scenario/expansion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "scenario/units.hpp"

namespace mwbench {
namespace {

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
  if (settings.publishers > 1 && settings.echo()) {
    throw UsageError("several publishers to one topic need the pattern one-way; for an echo use pairs");
  }
  if (!settings.rate && (settings.arrivals.poisson || settings.arrivals.burst > 1)) {
    throw UsageError("arrivals spread a rate over time, so they need a rate other than max");
  }
  if (settings.processes() > most_processes) {
    throw UsageError(fmt::format(
        "{} pairs of {} publishers and {} subscribers need {} processes; the limit is {}", settings.pairs,
        settings.publishers, settings.subscribers, settings.processes(), most_processes));
  }
  if (settings.sources() * settings.subscribers > most_paths) {
    throw UsageError(
        fmt::format("pairs times publishers times subscribers is over the limit of {}", most_paths));
  }
  if (settings.count_of(settings.length) > most_messages) {
    throw UsageError(fmt::format("rate times duration is over the limit of {} messages", most_messages));
  }
  if (const auto count = settings.count_of(settings.length); count && *count < settings.arrivals.burst) {
    throw UsageError(
        fmt::format("the trial has {} messages, fewer than one burst of {}; raise count or duration", *count,
                    settings.arrivals.burst));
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

}  // namespace

std::vector<Steps> expand(const Scenario& scenario) {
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
  std::vector<Steps> runs;
  for (auto& settings : combinations) {
    if (!scenario.settings.contains("count") && settings.length.count)
      settings.length.count = std::max(*settings.length.count, settings.arrivals.burst);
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

Scenario as_seen_by(const Scenario& stream, Scenario whole) {
  for (const auto& row : setting_table()) {
    const auto own = stream.settings.find(row.name);
    if (own == stream.settings.end()) continue;
    // Otherwise some stream would have two trials with the same settings.
    if (values_of(row, stream).size() > 1 ||
        (whole.settings.contains(row.name) && values_of(row, whole).size() > 1)) {
      throw UsageError(
          own->second.place +
          ": a list must apply to all streams alike; give each stream one value, or none its own");
    }
  }
  whole.override_with(stream);
  whole.origin = stream.origin;
  return whole;
}

void check_trial_count(std::size_t trials) {
  if (trials > most_trials) {
    throw UsageError(
        fmt::format("the lists and repeats multiply to more than {} trials; shorten one", most_trials));
  }
}

}  // namespace mwbench
