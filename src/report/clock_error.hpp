#pragma once

#include "results/summary.hpp"

namespace mwbench {

/// How far one-way times between hosts can be wrong, over some trials.
struct ClockError {
  /// The widest bound; nothing if their workers all shared a clock.
  std::optional<double> bound_ns;
  /// Whether any trial's bound is too wide for its figure.
  bool too_wide = false;

  void add(const ClockError& other);
  /// "±12.0 µs", "±300 µs (too wide)", or nothing.
  std::string text() const;
};

/// That of one figure. It has none unless its two ends were stamped by different clocks.
ClockError clock_error_of(const Trial& trial, const Metric& metric = {"", "p50"});

}  // namespace mwbench
