#include "analysis/rank_test.hpp"

#include <algorithm>
#include <bit>
#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/special_functions/binomial.hpp>
#include <cmath>
#include <map>
#include <numeric>

// U counts the pairs in which `after` is the larger, and a tie as half. It is kept doubled, and so whole.

namespace mwbench {
namespace {

/// The exact distribution takes time in proportion to the square of this.
constexpr std::size_t most_exact_pairs = 50 * 50;

/// The sizes of the groups of equal values in both samples together, in rising order of value.
using Ties = std::vector<std::size_t>;

double choose(std::size_t all, std::size_t some) {
  using namespace boost::math::policies;
  return boost::math::binomial_coefficient<double>(all, some, policy<overflow_error<ignore_error>>());
}

/// Element i is the chance that 2U is at most i when the values are dealt to the samples at random.
std::vector<double> exact_distribution(std::size_t before, std::size_t after, const Ties& ties) {
  // ways[a][u]: the deals of the values so far that give `a` of them to `after`, and 2U = u.
  std::vector<std::vector<double>> ways(after + 1);
  ways[0] = {1};
  std::size_t dealt = 0;
  for (const auto group : ties) {
    std::vector<std::vector<double>> next(after + 1);
    for (std::size_t had = 0; had <= after; ++had) {
      if (ways[had].empty()) continue;
      for (std::size_t taken = 0; taken <= std::min(group, after - had); ++taken) {
        if (dealt + group - had - taken > before) continue;
        const auto gain = taken * (2 * (dealt - had) + group - taken);
        const auto choices = choose(group, taken);
        auto& sums = next[had + taken];
        sums.resize(std::max(sums.size(), ways[had].size() + gain));
        for (std::size_t u = 0; u < ways[had].size(); ++u) sums[u + gain] += choices * ways[had][u];
      }
    }
    ways = std::move(next);
    dealt += group;
  }
  auto chances = std::move(ways[after]);
  std::partial_sum(chances.begin(), chances.end(), chances.begin());
  const auto all = chances.back();
  for (auto& chance : chances) chance /= all;
  return chances;
}

double deviation_of_u(double before, double after, const Ties& ties) {
  const double all = before + after;
  double tied = 0;
  for (const auto group : ties) tied += std::pow(group, 3) - static_cast<double>(group);
  return std::sqrt(before * after / 12 * std::max(0.0, all + 1 - tied / (all * (all - 1))));
}

/// The rank of the ratio at which the interval begins: the number of values of U that the test
/// rejects at one end. Leaving ties out of account can only widen the interval.
std::size_t interval_rank(std::size_t before, std::size_t after) {
  const Ties none(before + after, 1);
  if (before * after > most_exact_pairs) {
    const auto deviation = deviation_of_u(static_cast<double>(before), static_cast<double>(after), none);
    const auto middle = static_cast<double>(before * after) / 2;
    return static_cast<std::size_t>(
        std::max(0.0, middle + 0.5 - normal_score(significance_level / 2) * deviation));
  }
  const auto chances = exact_distribution(before, after, none);
  return (std::ranges::upper_bound(chances, significance_level / 2) - chances.begin() + 1) / 2;
}

double ratio_of(double before, double after) { return after == before ? 1 : after / before; }

/// On a logarithmic scale.
double halfway(double low, double high) { return low == 0 && std::isinf(high) ? 1 : std::sqrt(low * high); }

double chance_of_at_most(std::size_t heads, std::size_t tosses) {
  return cdf(boost::math::binomial(static_cast<double>(tosses), 0.5), static_cast<double>(heads));
}

/// The ratio of this rank, counted from 1. Bisection finds it without storing a ratio for every
/// pair, since doubles that are not negative have the order of their bits.
double ratio_of_rank(const std::vector<double>& before, const std::vector<double>& sorted_after,
                     std::size_t rank) {
  std::uint64_t low = 0;
  auto high = std::bit_cast<std::uint64_t>(HUGE_VAL);
  while (low < high) {
    const auto middle = std::midpoint(low, high);
    std::size_t at_most = 0;
    for (const double old : before) {
      const auto ratio = [old](double value) { return ratio_of(old, value); };
      at_most += std::ranges::upper_bound(sorted_after, std::bit_cast<double>(middle), {}, ratio) -
                 sorted_after.begin();
    }
    if (at_most >= rank) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return std::bit_cast<double>(low);
}

}  // namespace

double rank_test_p(const std::vector<double>& before, const std::vector<double>& after) {
  std::map<double, std::pair<std::size_t, std::size_t>> counts;
  for (const double value : before) ++counts[value].first;
  for (const double value : after) ++counts[value].second;
  Ties ties;
  std::size_t doubled_u = 0;
  std::size_t below = 0;
  for (const auto& [value, count] : counts) {
    const auto [in_before, in_after] = count;
    ties.push_back(in_before + in_after);
    doubled_u += in_after * (2 * below + in_before);
    below += in_before;
  }
  if (ties.size() == 1) return 1;
  const auto pairs = before.size() * after.size();
  const auto distance = std::abs(static_cast<double>(doubled_u) - static_cast<double>(pairs)) / 2;
  if (pairs > most_exact_pairs) {
    const auto deviation =
        deviation_of_u(static_cast<double>(before.size()), static_cast<double>(after.size()), ties);
    return std::min(1.0, 2 * cdf(boost::math::normal(), (0.5 - distance) / deviation));
  }
  // The upper tail is the lower one of the values in reverse; one less the rest would lose its digits.
  const auto lower = exact_distribution(before.size(), after.size(), ties)[doubled_u];
  if (lower <= 0.25) return 2 * lower;
  std::ranges::reverse(ties);
  const auto upper = exact_distribution(before.size(), after.size(), ties)[2 * pairs - doubled_u];
  return std::min(1.0, 2 * std::min(lower, upper));
}

double smallest_p(std::size_t before, std::size_t after) { return 2 / choose(before + after, after); }

RatioEstimate estimate_ratio(const std::vector<double>& before, std::vector<double> after) {
  std::ranges::sort(after);
  const auto pairs = before.size() * after.size();
  const auto ranked = [&](std::size_t rank) { return ratio_of_rank(before, after, rank); };
  RatioEstimate estimate{halfway(ranked((pairs + 1) / 2), ranked(pairs / 2 + 1))};
  if (const auto rank = interval_rank(before.size(), after.size()); rank > 0) {
    estimate.interval = {ranked(rank), ranked(pairs + 1 - rank)};
  }
  return estimate;
}

double sign_test_p(const std::vector<double>& before, const std::vector<double>& after) {
  std::size_t rises = 0;
  std::size_t falls = 0;
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (after[i] != before[i]) ++(after[i] > before[i] ? rises : falls);
  }
  return rises == falls ? 1 : std::min(1.0, 2 * chance_of_at_most(std::min(rises, falls), rises + falls));
}

RatioEstimate estimate_paired_ratio(const std::vector<double>& before, const std::vector<double>& after) {
  const auto pairs = before.size();
  std::vector<double> ratios(pairs);
  std::ranges::transform(before, after, ratios.begin(), ratio_of);
  std::ranges::sort(ratios);
  RatioEstimate estimate{halfway(ratios[(pairs - 1) / 2], ratios[pairs / 2])};
  for (std::size_t outside = 0; chance_of_at_most(outside, pairs) <= significance_level / 2; ++outside) {
    estimate.interval = {ratios[outside], ratios[pairs - 1 - outside]};
  }
  return estimate;
}

std::vector<double> holm_adjusted(const std::vector<double>& p_values) {
  std::vector<std::size_t> order(p_values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t index) { return p_values[index]; });
  std::vector<double> adjusted(p_values.size());
  auto remaining = static_cast<double>(p_values.size());
  double largest = 0;
  for (const auto index : order) {
    largest = std::max(largest, std::min(1.0, remaining-- * p_values[index]));
    adjusted[index] = largest;
  }
  return adjusted;
}

double normal_score(double upper_tail) { return -quantile(boost::math::normal(), upper_tail); }

}  // namespace mwbench
