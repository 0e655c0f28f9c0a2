#include "analysis/rate_search.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <random>

namespace mwbench {
namespace {

RateSearch finished(const std::function<bool(double)>& holds, std::optional<double> delivered = {}) {
  RateSearch search({10, 1000, 1e8}, 3);
  for (int trials = 0; const auto rate = search.next(); ++trials) {
    EXPECT_LT(trials, 80);
    if (trials == 80) break;
    search.report(*rate, holds(*rate), delivered);
  }
  return search;
}

TEST(RateSearch, BracketsAnyCapacityWithinThreePercentEvenFromAWrongGuess) {
  std::mt19937 random(4);
  for (int round = 0; round < 500; ++round) {
    const double capacity = std::pow(10, std::uniform_real_distribution(1.0, 7.9)(random));
    const double guess = capacity * std::array{0.0, 0.3, 1.0, 2.0}.at(round % 4);
    const auto search = finished([&](double rate) { return rate <= capacity; }, guess);
    ASSERT_LE(search.highest_held(), capacity);
    ASSERT_GT(search.lowest_failed(), capacity);
    ASSERT_LE(*search.lowest_failed() / *search.highest_held(), 1.0301);
    ASSERT_EQ(search.times_held(*search.highest_held()), 3);
  }
}

TEST(RateSearch, GoesLowerWhenARepeatFails) {
  std::map<double, int> tries;
  const auto search =
      finished([&](double rate) { return rate <= 4000 || (rate <= 5000 && ++tries[rate] == 1); });
  EXPECT_NEAR(*search.highest_held(), 3940, 60);
}

TEST(RateSearch, StopsAtEitherEndOfItsRange) {
  const auto never = finished([](double) { return false; });
  EXPECT_FALSE(never.highest_held());
  EXPECT_EQ(never.lowest_failed(), 10);
  const auto always = finished([](double) { return true; });
  EXPECT_EQ(always.highest_held(), 1e8);
  EXPECT_FALSE(always.lowest_failed());
}

}  // namespace
}  // namespace mwbench
