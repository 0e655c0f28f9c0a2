#include "analysis/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace mwbench {
namespace {

// Ten million latencies of an hour overflow 64 bits.
using Sum = __int128_t;

std::optional<double> jitter_of(std::span<const std::int64_t> values,
                                std::span<const std::size_t> path_ends) {
  Sum total = 0;
  std::size_t steps = 0;
  std::size_t begin = 0;
  for (const auto end : path_ends) {
    for (auto i = begin + 1; i < end; ++i, ++steps) total += std::abs(values[i] - values[i - 1]);
    begin = end;
  }
  if (steps == 0) return std::nullopt;
  return static_cast<double>(total) / static_cast<double>(steps);
}

}  // namespace

std::optional<Statistics> statistics_of(std::span<std::int64_t> values,
                                        std::span<const std::size_t> path_ends) {
  if (values.empty()) return std::nullopt;
  Statistics result{
      .count = values.size(), .min = values[0], .max = values[0], .jitter = jitter_of(values, path_ends)};
  const auto count = static_cast<double>(values.size());
  Sum total = 0;
  for (const auto value : values) {
    total += value;
    result.min = std::min(result.min, value);
    result.max = std::max(result.max, value);
  }
  result.mean = static_cast<double>(total) / count;

  double squares = 0;
  double deviations = 0;
  for (const auto value : values) {
    const double deviation = static_cast<double>(value) - result.mean;
    squares += deviation * deviation;
    deviations += std::abs(deviation);
  }
  result.stddev = std::sqrt(squares / count);
  result.mean_deviation = deviations / count;

  // Each selection leaves the larger values behind it, so the next searches only those.
  auto rest = values.begin();
  for (std::size_t i = 0; i < percentiles.size(); ++i) {
    const auto place =
        values.begin() + static_cast<std::ptrdiff_t>(percentiles[i].rank_among(values.size()) - 1);
    if (result.min != result.max) std::nth_element(rest, place, values.end());
    result.*percentile_members[i] = *place;
    rest = place;
  }
  return result;
}

}  // namespace mwbench
