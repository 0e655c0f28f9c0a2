#pragma once

#include <memory>

#include "analysis/join.hpp"
#include "scenario/settings.hpp"
#include "worker/schedule.hpp"

namespace mwbench {

/// What was recorded of one publisher's messages in one step.
struct SourceLogs {
  StepMark mark;
  std::span<const Departure> departures;
  /// One for each subscriber; `returns` is empty unless the pattern is echo.
  std::vector<std::span<const Arrival>> arrivals;
  std::vector<std::span<const Arrival>> returns;
};

/// Divides a log among the steps. Where their messages mingle, the parts overlap.
std::vector<std::span<const Arrival>> split_by_step(std::span<const Arrival> log, std::size_t steps);

/// Every message of one publisher to one subscriber.
struct PathSamples {
  std::size_t pair;
  std::size_t publisher;
  std::size_t subscriber;
  StepMark mark;
  std::span<const Departure> departures;
  std::optional<Schedule> schedule;
  /// Poisson due times, which cannot be computed from the index.
  std::shared_ptr<const std::vector<TimePoint>> drawn;
  Join forward;
  std::optional<Join> back;

  TimePoint due(std::size_t index) const {
    if (!schedule) return departures[index].sent;
    return drawn ? (*drawn)[index] : schedule->due(index);
  }
  /// In an echo a message counts as received once it has returned.
  const Join& delivered() const { return back ? *back : forward; }

  /// Nothing for a message that did not come that far.
  std::optional<Duration> value(Series series, std::size_t index) const {
    if (series == Series::send_lag) return departures[index].sent - due(index);
    const auto* arrival = (series == Series::rtt ? *back : forward).first(index);
    if (arrival == nullptr) return std::nullopt;
    return arrival->at - (series == Series::transit ? departures[index].sent : due(index));
  }
};

/// The joined logs of one trial. It points into them.
struct TrialSamples {
  TrialSamples(Settings trial_settings, const std::vector<SourceLogs>& sources);

  Settings settings;
  /// In order of pair, publisher and subscriber.
  std::vector<PathSamples> paths;
  /// The start of measuring.
  TimePoint start = TimePoint::max();
  /// It is a step of a ramp, and the step before was overloaded.
  bool follows_overload = false;
  /// How far times from one host to another can be off.
  std::optional<Duration> clock_error;
};

}  // namespace mwbench
