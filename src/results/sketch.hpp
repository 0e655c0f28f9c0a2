#pragma once

#include <filesystem>

#include "results/summary.hpp"

namespace mwbench {

struct TrialSamples;

/// One sample's value, and the number of its message.
struct Point {
  std::int64_t seq = -1;
  std::int64_t value = 0;

  bool exists() const { return seq >= 0; }
  bool operator==(const Point&) const = default;
};

/// The lowest and highest of some points; of equal ones, the earliest.
struct Extremes {
  Point lowest;
  Point highest;

  void add(Point point);
};

/// Consecutive message numbers, on all of a trial's paths.
struct Stretch {
  /// Round trips in an echo, and latency otherwise.
  Extremes time_ns;
  Extremes in_flight;
  Extremes receive_call_ns;
  /// The first lost message, and as its value how many deliveries were lost.
  Point lost;
};

/// The `rank`-th lowest time, counted from 1.
struct RankedTime {
  std::uint64_t rank;
  std::int64_t time_ns;
};

/// A trial's samples, thinned for drawing. Every point is a real sample, and no peak or loss is dropped.
struct Sketch {
  /// All of one length, a power of two.
  std::vector<Stretch> stretches;
  /// Evenly spaced on a logarithmic tail axis, up to the maximum.
  std::vector<RankedTime> tail;

  /// Joins neighbouring stretches until there are at most `most`.
  void thin_to(std::size_t most);
};

/// How many stretches each trial may have, so that the sketches of a whole run stay near 2 MB.
std::size_t stretches_per_trial(const Summary& summary);

Sketch sketch_of(const TrialSamples& samples, std::size_t most_stretches);

/// From the saved samples of a trial that has them. Throws a Failure if they are missing or damaged.
Sketch read_sketch(const std::filesystem::path& folder, const Trial& trial, std::size_t most_stretches);

}  // namespace mwbench
