#include "analysis/trial_samples.hpp"

namespace mwbench {

std::vector<std::span<const Arrival>> split_by_step(std::span<const Arrival> log, std::size_t steps) {
  if (steps == 1) return {log};
  std::vector<std::span<const Arrival>> parts(steps);
  for (const auto& arrival : log) {
    auto& part = parts.at(arrival.step);
    part = {part.empty() ? &arrival : part.data(), &arrival + 1};
  }
  return parts;
}

Series series_named(std::string_view name) {
  if (name == "rtt_ns") return Series::rtt;
  if (name == "transit_ns") return Series::transit;
  return name == "send_lag_ns" ? Series::send_lag : Series::latency;
}

TrialSamples::TrialSamples(Settings trial_settings, const std::vector<PairLogs>& pairs)
    : settings(std::move(trial_settings)) {
  for (std::size_t pair = 0; pair < pairs.size(); ++pair) {
    const auto& logs = pairs[pair];
    const auto join = [&](std::span<const Arrival> log) {
      return Join(log, logs.mark.first_seq, logs.departures.size());
    };
    if (logs.mark.begun) start = std::min(start, logs.mark.origin);
    for (std::size_t subscriber = 0; subscriber < logs.arrivals.size(); ++subscriber) {
      paths.push_back(
          {pair, subscriber, logs.mark, logs.departures,
           settings.rate ? std::optional(Schedule(logs.mark.origin, *settings.rate)) : std::nullopt,
           join(logs.arrivals[subscriber]),
           settings.echo() ? std::optional(join(logs.returns[subscriber])) : std::nullopt});
    }
  }
}

}  // namespace mwbench
