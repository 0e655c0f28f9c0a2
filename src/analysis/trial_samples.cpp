#include "analysis/trial_samples.hpp"

#include "scenario/seat.hpp"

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

TrialSamples::TrialSamples(Settings trial_settings, const std::vector<SourceLogs>& sources)
    : settings(std::move(trial_settings)) {
  for (std::size_t source = 0; source < sources.size(); ++source) {
    const auto& logs = sources[source];
    const auto join = [&](std::span<const Arrival> log) {
      return Join(log, logs.mark.first_seq, logs.departures.size());
    };
    if (logs.mark.begun) start = std::min(start, logs.mark.origin);
    std::optional<Schedule> schedule;
    if (settings.rate) {
      schedule.emplace(logs.mark.origin, *settings.rate, settings.arrivals,
                       settings.count_of(settings.length).value_or(0), logs.mark.schedule_seed);
    }
    std::shared_ptr<std::vector<TimePoint>> drawn;
    if (schedule && settings.arrivals.poisson) {
      drawn = std::make_shared<std::vector<TimePoint>>(logs.departures.size());
      for (auto& due : *drawn) due = schedule->next();
    }
    const auto seat = source_seat(settings, source);
    for (std::size_t subscriber = 0; subscriber < logs.arrivals.size(); ++subscriber) {
      paths.push_back({seat.pair, seat.index, subscriber, logs.mark, logs.departures, schedule, drawn,
                       join(logs.arrivals[subscriber]),
                       settings.echo() ? std::optional(join(logs.returns[subscriber])) : std::nullopt});
    }
  }
}

}  // namespace mwbench
