#pragma once

#include <span>

#include "worker/samples.hpp"

namespace mwbench {

/// Another host's clock was read at some moment between two readings of the reference clock.
struct ClockReading {
  ClockReading(TimePoint asked, TimePoint answer, TimePoint answered)
      : error((answered - asked + 1ns) / 2), at(asked + error), offset(answer - at) {}

  /// Holds however unequal the two ways were.
  Duration error;
  TimePoint at;
  Duration offset;
};

/// Another host's clock as a straight line against the reference. The default is the reference itself.
struct ClockFit {
  TimePoint anchor;
  /// At the anchor.
  Duration offset{};
  /// What it gains in each second, in seconds.
  double drift = 0;
  Duration error{};

  TimePoint to_reference(TimePoint time) const;
  TimePoint from_reference(TimePoint time) const;
};

/// The line through the first and the last reading. Those between can only widen the error, as can any
/// time from the last `until` the end of the measuring.
ClockFit fit_clock(std::span<const ClockReading> readings, TimePoint until);

/// Whether two readings, taken at about the same time, could be of one clock.
bool could_be_one_clock(const ClockReading& one, const ClockReading& other);

/// A publisher's logs are only shifted to the reference, so that its schedule and round trips stay exact.
/// What a subscriber logged is first converted to the publisher's clock.
class Alignment {
 public:
  /// The two are the same object if the workers share a clock.
  Alignment(const ClockFit& writer, const ClockFit& publisher) : writer_(writer), publisher_(publisher) {}

  void apply(TimePoint& time) const;
  void apply(std::span<Departure> log) const;
  void apply(std::span<Arrival> log) const;

 private:
  bool changes_nothing() const { return &writer_ == &publisher_ && publisher_.offset == 0ns; }

  const ClockFit& writer_;
  const ClockFit& publisher_;
};

}  // namespace mwbench
