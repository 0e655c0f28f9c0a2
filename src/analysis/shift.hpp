#pragma once

#include <string>

#include "analysis/rank_test.hpp"

// Decides whether figures have moved, from one value for each repeat.

namespace mwbench {

/// From the gravest. `unjudged`: no outcome of the measurement could have shown a regression.
enum class Judgement { regression, unjudged, inconclusive, improvement, no_change };

std::string to_text(Judgement judgement);

/// One figure in each repeat of both sides. Neither is empty, and no value is negative.
struct Evidence {
  std::vector<double> before;
  std::vector<double> after;
  bool higher_is_better = false;
  /// The i-th values of both were measured together.
  bool paired = false;
};

inline constexpr int most_repeats_advised = 1000;

struct Shift {
  Judgement judgement = Judgement::unjudged;
  RatioEstimate estimate;
  double p = 1;
  /// After Holm's correction.
  double adjusted_p = 1;
  /// The repeats a side that would probably decide what is undecided; absent if over the most advised.
  std::optional<std::size_t> repeats_needed;
};

/// Judges all together, so that the chance of any false alarm is at most `significance_level`.
/// A change within `threshold` (0.05 for 5%) is none that matters.
std::vector<Shift> judge_shifts(const std::vector<Evidence>& figures, double threshold);

}  // namespace mwbench
