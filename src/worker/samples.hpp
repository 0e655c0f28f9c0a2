#pragma once

#include <cstdint>

#include "mwbench/time.hpp"

// What workers record. Each logs its own times, and the analysis joins the logs.

namespace mwbench {

/// The n-th departure in a log belongs to the n-th measured message.
struct Departure {
  /// Before the first attempt to publish.
  TimePoint sent;
  TimePoint done;
};

struct Arrival {
  TimePoint at;
  /// When the polling receive began; the epoch for other receives.
  TimePoint called;
  std::uint64_t seq : 48;
  std::uint64_t step : 15;
  std::uint64_t corrupt : 1;
};

enum class StopCause : std::uint8_t { none, backlog, max_time, interrupt };

/// What one publisher did in one step.
struct StepMark {
  bool begun = false;
  StopCause stopped = StopCause::none;
  /// A publisher numbers all that it sends, probes and warm-up too.
  std::uint64_t first_seq = 0;
  /// The place of the step's first message in the log of departures.
  std::uint64_t first_departure = 0;
  /// Where its schedule begins, and what its Poisson arrivals were drawn from.
  TimePoint origin;
  std::uint64_t schedule_seed = 0;
  /// Spent spinning up to due times.
  Duration pacing_cpu{};
};

}  // namespace mwbench
