#include "analysis/shift.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace mwbench {
namespace {

/// The chance that the advised repeats still do not decide.
constexpr double advice_risk = 0.2;

double smallest_p_of(const Evidence& evidence, std::size_t before, std::size_t after) {
  return evidence.paired ? 2 / std::exp2(before) : smallest_p(before, after);
}

std::size_t fewest_repeats(const Evidence& evidence, double level) {
  std::size_t repeats = 1;
  while (smallest_p_of(evidence, repeats, repeats) > level) ++repeats;
  return repeats;
}

/// Supposes that the estimate is right, and that its error shrinks with the root of the repeats.
std::optional<std::size_t> repeats_to_decide(const Evidence& evidence, const RatioEstimate& estimate,
                                             const Interval& tolerated, double level) {
  if (!estimate.interval) return std::nullopt;
  const double ratio = estimate.ratio;
  const double interval_score = normal_score(significance_level / 2);
  const double error = std::log(estimate.interval->high / estimate.interval->low) / (2 * interval_score);
  // Within the threshold the interval has to clear its nearer edge; beyond it, the test has to reject 1.
  const bool within = ratio >= tolerated.low && ratio <= tolerated.high;
  const double room =
      std::abs(std::log(within ? std::min(tolerated.high / ratio, ratio / tolerated.low) : ratio));
  const double score = (within ? interval_score : normal_score(level / 2)) + normal_score(advice_risk);
  const auto before = static_cast<double>(evidence.before.size());
  const auto after = static_cast<double>(evidence.after.size());
  const double repeats = 2 * before * after / (before + after);
  const double needed = repeats * std::pow(score * error / room, 2);
  if (!std::isfinite(needed) || needed > most_repeats_advised) return std::nullopt;
  return std::max(static_cast<std::size_t>(std::max(needed, repeats)) + 1, fewest_repeats(evidence, level));
}

/// `level` is what the smallest p-value of all must reach.
void decide(Shift& shift, const Evidence& evidence, const Interval& tolerated, double level) {
  const auto& [ratio, interval] = shift.estimate;
  const bool significant = shift.adjusted_p <= significance_level;
  if (significant && (ratio < tolerated.low || ratio > tolerated.high)) {
    shift.judgement =
        (ratio > 1) == evidence.higher_is_better ? Judgement::improvement : Judgement::regression;
  } else if (!significant && smallest_p_of(evidence, evidence.before.size(), evidence.after.size()) > level) {
    shift.judgement = Judgement::unjudged;
    shift.repeats_needed = fewest_repeats(evidence, level);
  } else if (interval && interval->low >= tolerated.low && interval->high <= tolerated.high) {
    shift.judgement = Judgement::no_change;
  } else {
    shift.judgement = Judgement::inconclusive;
    shift.repeats_needed = repeats_to_decide(evidence, shift.estimate, tolerated, level);
  }
}

}  // namespace

std::string to_text(Judgement judgement) {
  static constexpr std::array names{"regression", "unjudged", "inconclusive", "improvement", "no change"};
  return names.at(static_cast<std::size_t>(judgement));
}

std::vector<Shift> judge_shifts(const std::vector<Evidence>& figures, double threshold) {
  std::vector<double> p_values;
  p_values.reserve(figures.size());
  for (const auto& figure : figures) {
    p_values.push_back((figure.paired ? sign_test_p : rank_test_p)(figure.before, figure.after));
  }
  const auto adjusted = holm_adjusted(p_values);
  const Interval tolerated{std::max(0.0, 1 - threshold), 1 + threshold};
  std::vector<Shift> shifts(figures.size());
  for (std::size_t i = 0; i < figures.size(); ++i) {
    const auto& figure = figures[i];
    shifts[i] = {.estimate = figure.paired ? estimate_paired_ratio(figure.before, figure.after)
                                           : estimate_ratio(figure.before, figure.after),
                 .p = p_values[i],
                 .adjusted_p = adjusted[i]};
    decide(shifts[i], figure, tolerated, significance_level / static_cast<double>(figures.size()));
  }
  return shifts;
}

}  // namespace mwbench
