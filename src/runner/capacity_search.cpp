#include "runner/capacity_search.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "runner/interrupt.hpp"
#include "runner/jobs.hpp"
#include "scenario/units.hpp"

namespace mwbench {
namespace {

/// A queue that grows by less than this share of the rate can hide in a short trial.
constexpr double least_delivered = 0.99;
/// What a turn of the paced loop costs without any middleware, generously.
constexpr Duration harness_turn = 150ns;

/// Enough for each percentile to have a sample beyond it.
std::uint64_t samples_needed(const Budget& budget) {
  std::uint64_t needed = 20;
  for (const auto& limit : budget) {
    if (const auto* percentile = limit.metric.percentile())
      needed = std::max(needed, 10'000 / (10'000 - percentile->per_10000));
  }
  return needed;
}

Deployment at_rate(Deployment deployment, double rate, std::size_t repeat, const CapacityRules& rules) {
  auto& stream = deployment.streams.front();
  auto& settings = stream.settings;
  deployment.repeat = repeat;
  settings.rate = rate;
  settings.length = rules.length;
  if (!settings.length.count && !settings.length.duration) {
    settings.length.count =
        std::clamp<std::uint64_t>(std::llround(rate), samples_needed(stream.budget), 10'000'000);
  }
  const auto burst = settings.arrivals.burst;
  if (settings.count_of(settings.length) < burst) settings.length = {.count = burst};
  // A scenario's own count of warm-up messages was chosen for its own rate.
  if (settings.warmup.count > 0)
    settings.warmup.count = std::clamp<std::uint64_t>(std::llround(rate / 10), 1, *settings.warmup.count);
  // A trial that is far behind has given its answer.
  if (!settings.max_time) settings.max_time = *settings.time_of(settings.length) * 5 / 4 + 100ms;
  if (!settings.max_backlog) {
    // A burst is a backlog by design.
    const auto messages = burst + std::max<std::uint64_t>(10, std::llround(rate / 4));
    settings.max_backlog = stream.sizes.front() *
                           std::min(messages, default_backlog(settings, stream.sizes.front(), rules.memory));
  }
  return deployment;
}

std::optional<double> delivered_rate(const Trial& trial, const Settings& settings) {
  const auto& received = trial.figures.throughput.received_per_s;
  return received ? std::optional(*received / static_cast<double>(settings.sources() * settings.subscribers))
                  : std::nullopt;
}

/// Empty if the trial held.
std::string why_it_failed(const Trial& trial, const Settings& settings) {
  if (trial.status != Status::ok)
    return trial.notices.empty() ? to_text(trial.status) : trial.notices.front().message;
  for (const auto& check : trial.budget) {
    if (check.verdict == Verdict::held) continue;
    if (!check.reason.empty()) return check.reason;
    return fmt::format(
        "it missed {} with {}", check.limit,
        parse_metric(check.metric).is_time() ? format_time(*check.value) : format_amount(*check.value));
  }
  const auto& counts = trial.figures.messages;
  const auto& series = *trial.headline();
  // Loss is the budget's to judge, and the last message's way is no part of a queue.
  const double planned = to_seconds(*settings.time_of(settings.length));
  const double taken = static_cast<double>(counts.received) / *trial.figures.throughput.received_per_s;
  if (planned >= least_delivered * (taken - 1e-9 * static_cast<double>(series.min))) return "";
  return fmt::format("only {}/s came through", format_amount(*delivered_rate(trial, settings)));
}

/// What set the limit, and the notice that shows it.
std::pair<std::string, std::string> blame(const Trial& trial, double rate) {
  static const std::set<std::string> of_machine{"late_sender", "cpu_hog",        "preempted",     "throttled",
                                                "steal",       "oversubscribed", "priority_ended"};
  if (trial.status == Status::failed) return {"error", ""};
  if (rate * to_seconds(harness_turn) > 1)
    return {"harness", "at this rate stamping and recording take a large share of each message's time"};
  for (const auto& notice : trial.notices) {
    if (notice.code == "recorder_full") return {"harness", notice.message};
    if (of_machine.contains(notice.code)) return {"machine", notice.message};
  }
  return {"middleware", ""};
}

}  // namespace

Capacity find_capacity(const Deployment& outline, const CapacityRules& rules,
                       const std::function<Trial(const Deployment&)>& run) {
  Capacity capacity{.scenario = outline.scenario,
                    .label = outline.variant->label,
                    .settings = to_fields(outline.streams.front().settings_of(0)),
                    .limited_by = "range",
                    .reason = "the highest rate to search held"};
  capacity.settings["rate"] = Value();
  if (outline.skipped()) {
    capacity.limited_by = "unsupported";
    capacity.reason = run(outline).notices.front().message;
    return capacity;
  }
  RateSearch search(rules.bounds, rules.repeats);
  std::map<double, std::size_t> tries;
  for (auto rate = search.next(); rate && capacity.limited_by != "error"; rate = search.next()) {
    const auto deployment = at_rate(outline, *rate, ++tries[*rate], rules);
    const auto trial = run(deployment);
    if (stop_signal() != 0) {
      capacity.limited_by = "interrupt";
      capacity.reason = "the search was not finished";
      break;
    }
    const auto failure = why_it_failed(trial, deployment.streams.front().settings);
    if (!failure.empty()) {
      const auto [culprit, evidence] = blame(trial, *rate);
      // A passing hiccup of the machine says nothing about this rate, so it gets one more try.
      if (culprit == "machine" && trial.status == Status::ok && tries[*rate] == search.times_held(*rate) + 1)
        continue;
      capacity.limited_by = culprit;
      capacity.reason = evidence.empty() ? failure : fmt::format("{}; {}", failure, evidence);
    }
    search.report(*rate, failure.empty(), delivered_rate(trial, deployment.streams.front().settings));
  }
  capacity.highest_held = search.highest_held();
  capacity.confirmations = search.times_held(capacity.highest_held.value_or(0));
  capacity.lowest_failed = search.lowest_failed();
  return capacity;
}

}  // namespace mwbench
