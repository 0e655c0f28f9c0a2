#pragma once

#include <optional>
#include <vector>

// Rank statistics of two samples, neither empty. They assume no shape of the distribution, and one
// wild value moves them no more than a mild one.

namespace mwbench {

inline constexpr double significance_level = 0.05;

/// Two-sided Mann-Whitney test. It is exact, with ties too, up to 50 values a side; beyond that it
/// takes the normal approximation.
double rank_test_p(const std::vector<double>& before, const std::vector<double>& after);

/// What that test gives when the samples do not overlap at all.
double smallest_p(std::size_t before, std::size_t after);

struct Interval {
  double low = 0;
  double high = 0;
};

/// Hodges and Lehmann's estimate on a logarithmic scale: the median of all ratios `after / before`.
struct RatioEstimate {
  double ratio = 1;
  /// With at least 95% confidence; absent if the samples are too small for that.
  std::optional<Interval> interval;
};

/// No value is negative. 0/0 counts as 1, and any other ratio to 0 is infinite.
RatioEstimate estimate_ratio(const std::vector<double>& before, std::vector<double> after);

/// The two-sided sign test of samples whose i-th values were measured together. A drift that both
/// met does not blur it. Equal pairs say nothing.
double sign_test_p(const std::vector<double>& before, const std::vector<double>& after);

/// The median of the pairs' ratios, with the sign test's interval.
RatioEstimate estimate_paired_ratio(const std::vector<double>& before, const std::vector<double>& after);

/// Holm's adjusted p-values, in the order given.
std::vector<double> holm_adjusted(const std::vector<double>& p_values);

/// The standard normal value that is exceeded with this probability.
double normal_score(double upper_tail);

}  // namespace mwbench
