#include "analysis/clock_fit.hpp"

#include <algorithm>
#include <cmath>

namespace mwbench {
namespace {

/// The most by which NTP steers a clock, and several times what a crystal is off by.
constexpr double worst_drift = 500e-6;

Duration scaled(Duration time, double factor) {
  return Duration(std::llround(static_cast<double>(time.count()) * factor));
}

}  // namespace

TimePoint ClockFit::from_reference(TimePoint time) const {
  return time + offset + scaled(time - anchor, drift);
}

TimePoint ClockFit::to_reference(TimePoint time) const {
  return time - offset - scaled(time - offset - anchor, drift / (1 + drift));
}

ClockFit fit_clock(std::span<const ClockReading> readings, TimePoint until) {
  const auto& first = readings.front();
  const auto& last = readings.back();
  ClockFit fit{first.at, first.offset, 0, std::max(first.error, last.error)};
  double drift_error = worst_drift;
  if (last.at > first.at) {
    fit.drift = to_seconds(last.offset - first.offset) / to_seconds(last.at - first.at);
    drift_error += to_seconds(first.error + last.error) / to_seconds(last.at - first.at);
  }
  const auto on_the_line = fit.error;
  for (const auto& reading : readings) {
    const auto miss = std::chrono::abs(fit.from_reference(reading.at) - (reading.at + reading.offset));
    // Only a miss that the readings' own errors do not explain shows that the drift has changed.
    if (miss > on_the_line + reading.error) fit.error = std::max(fit.error, miss + reading.error);
  }
  fit.error += scaled(std::max(0ns, until - last.at), drift_error);
  return fit;
}

bool could_be_one_clock(const ClockReading& one, const ClockReading& other) {
  return std::chrono::abs(one.offset - other.offset) <=
         one.error + other.error + scaled(std::chrono::abs(one.at - other.at), worst_drift);
}

void Alignment::apply(TimePoint& time) const {
  if (&writer_ != &publisher_) time = publisher_.from_reference(writer_.to_reference(time));
  time -= publisher_.offset;
}

void Alignment::apply(std::span<Departure> log) const {
  if (changes_nothing()) return;
  for (auto& departure : log) {
    apply(departure.sent);
    apply(departure.done);
  }
}

void Alignment::apply(std::span<Arrival> log) const {
  if (changes_nothing()) return;
  for (auto& arrival : log) {
    apply(arrival.at);
    if (arrival.called != TimePoint()) apply(arrival.called);
  }
}

}  // namespace mwbench
