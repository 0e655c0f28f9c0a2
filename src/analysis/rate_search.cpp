#include "analysis/rate_search.hpp"

#include <algorithm>
#include <cmath>

namespace mwbench {
namespace {

constexpr double climb = 8;
constexpr double descent = 4;

double to_three_digits(double rate) {
  const double scale = std::pow(10, std::abs(std::floor(std::log10(rate)) - 2));
  return rate >= 100 ? std::round(rate / scale) * scale : std::round(rate * scale) / scale;
}

}  // namespace

std::optional<double> RateSearch::highest_held() const {
  const auto above = held_.lower_bound(lowest_failed_.value_or(INFINITY));
  return above == held_.begin() ? std::nullopt : std::optional(std::prev(above)->first);
}

std::optional<double> RateSearch::explore() const {
  const auto low = highest_held();
  const auto high = lowest_failed_;
  if (!low && !high) return bounds_.first;
  if (!high)
    return low < bounds_.highest ? std::optional(std::min(*low * climb, bounds_.highest)) : std::nullopt;
  if (high <= low.value_or(0) * (1 + precision) || high <= bounds_.lowest) return std::nullopt;
  // Just below what a saturated trial delivered, and then just above.
  for (const double factor : {1 - precision / 2.5, 1 + precision / 2.5}) {
    const double near = guess_ ? to_three_digits(*guess_ * factor) : 0;
    if (near > low.value_or(bounds_.lowest) && near < *high) return near;
  }
  return std::max(bounds_.lowest, to_three_digits(low ? std::sqrt(*low * *high) : *high / descent));
}

std::optional<double> RateSearch::next() const {
  if (const auto rate = explore()) return rate;
  const auto best = highest_held();
  return best && times_held(*best) < repeats_ ? best : std::nullopt;
}

void RateSearch::report(double rate, bool held, std::optional<double> delivered) {
  if (held) {
    ++held_[rate];
    return;
  }
  lowest_failed_ = std::min(rate, lowest_failed_.value_or(rate));
  if (delivered && *delivered > 0 && *delivered < 0.9 * rate && !guess_) guess_ = delivered;
}

}  // namespace mwbench
