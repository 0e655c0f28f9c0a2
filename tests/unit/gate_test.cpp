#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "analysis/shift.hpp"

// Expected p-values are SciPy 1.10's: mannwhitneyu, and with ties permutation_test over every deal.

namespace mwbench {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;
using Values = std::vector<double>;

const Values some{101, 98, 104, 99, 103, 97, 100, 106, 95, 102};
const Values higher{105, 110, 107, 96, 112, 108, 109.5, 103.5, 111, 100.5};

/// i * step % modulus + offset, for each i below `count`.
Values scattered(int count, int step, int modulus, double offset = 0) {
  Values values(count);
  for (int i = 0; i < count; ++i) values[i] = i * step % modulus + offset;
  return values;
}

TEST(RankTest, IsExactAndTwoSided) {
  EXPECT_NEAR(rank_test_p(some, higher), 0.011496243694386109, 1e-14);
  EXPECT_NEAR(rank_test_p(higher, some), 0.011496243694386109, 1e-14);
  EXPECT_NEAR(rank_test_p({some.begin(), some.begin() + 4}, {higher.begin(), higher.begin() + 7}),
              0.07272727272727272, 1e-14);
  EXPECT_NEAR(rank_test_p(scattered(50, 37, 101), scattered(50, 53, 101, 14.5)), 0.048742941803453295, 1e-12);
}

TEST(RankTest, IsExactWithTies) {
  EXPECT_NEAR(rank_test_p({0, 0, 0, 0, 1, 2}, {0, 1, 1, 2, 3, 3, 5}), 0.06177156177156177, 1e-14);
  EXPECT_NEAR(rank_test_p({3, 3, 3, 4, 4, 5, 5, 5}, {1, 2, 3, 3, 4}), 0.0777000777000777, 1e-14);
  EXPECT_NEAR(rank_test_p(Values(6, 0), {0, 0, 0, 1, 1, 1}), 0.18181818181818182, 1e-14);
  EXPECT_EQ(rank_test_p(Values(6, 7), Values(6, 7)), 1);
}

TEST(RankTest, ApproximatesLargeSamples) {
  EXPECT_NEAR(rank_test_p(scattered(80, 37, 101), scattered(80, 53, 101, 14.5)), 0.005109418463804374, 1e-12);
  EXPECT_NEAR(rank_test_p(scattered(80, 1, 3), scattered(60, 1, 4)), 0.006973492228570823, 1e-12);
  EXPECT_EQ(smallest_p(5000, 5000), 0);
}

// The tables give 23 as the critical U for 10 and 10, so the interval runs between the 24th ratios.
TEST(RatioEstimate, IsTheMedianOfAllRatiosWithTheTestsOwnInterval) {
  const auto [ratio, interval] = estimate_ratio(some, higher);
  EXPECT_DOUBLE_EQ(ratio, 1.0618556921882825);
  EXPECT_DOUBLE_EQ(interval->low, 1.0151515151515151);
  EXPECT_DOUBLE_EQ(interval->high, 1.1030927835051547);
  EXPECT_FALSE(estimate_ratio({1, 2, 3}, {4, 5, 6}).interval);
}

TEST(RatioEstimate, HandlesZero) {
  EXPECT_EQ(estimate_ratio({0, 0}, {0, 0}).ratio, 1);
  EXPECT_EQ(estimate_ratio({0, 0}, {1, 2}).ratio, INFINITY);
  EXPECT_EQ(estimate_ratio({1, 2}, {0, 0}).ratio, 0);
}

// SciPy's binomtest(7, 10) and binomtest(1, 9). With 10 pairs the interval leaves one out at each end.
TEST(SignTest, CountsThePairsThatRose) {
  EXPECT_NEAR(sign_test_p(some, higher), 0.34375, 1e-14);
  EXPECT_NEAR(sign_test_p(Values(10, 5), {1, 1, 1, 1, 1, 1, 1, 1, 5, 9}), 0.0390625, 1e-14);
  EXPECT_EQ(sign_test_p(some, some), 1);
  const auto [ratio, interval] = estimate_paired_ratio(Values(10, 2), {20, 2, 18, 4, 16, 6, 14, 8, 12, 10});
  EXPECT_DOUBLE_EQ(ratio, std::sqrt(5 * 6));
  EXPECT_EQ(interval->low, 2);
  EXPECT_EQ(interval->high, 9);
}

TEST(Holm, StepsDownAndNeverFalls) {
  EXPECT_THAT(holm_adjusted({0.04, 0.01, 0.03, 0.005, 0.6}),
              ElementsAre(DoubleEq(0.09), DoubleEq(0.04), DoubleEq(0.09), DoubleEq(0.025), DoubleEq(0.6)));
}

Evidence moved(int repeats, double factor, bool higher_is_better = false) {
  Evidence evidence{scattered(repeats, 1, repeats, 1000), scattered(repeats, 1, repeats, 1000.5),
                    higher_is_better};
  for (auto& value : evidence.after) value *= factor;
  return evidence;
}

Shift judged(const Evidence& evidence, std::size_t among = 1) {
  return judge_shifts(std::vector(among, evidence), 0.05).front();
}

TEST(Gate, WantsAChangeToBeSignificantAndBeyondTheThreshold) {
  EXPECT_EQ(judged(moved(10, 1.06)).judgement, Judgement::regression);
  EXPECT_EQ(judged(moved(10, 0.94)).judgement, Judgement::improvement);
  EXPECT_EQ(judged(moved(10, 0.94, true)).judgement, Judgement::regression);
  EXPECT_EQ(judged(moved(10, 1.03)).judgement, Judgement::no_change);
  EXPECT_EQ(judged(moved(10, 1.049)).judgement, Judgement::inconclusive);
  EXPECT_EQ(judged({some, higher}).judgement, Judgement::regression);
  EXPECT_EQ(judged({some, higher}, 5).judgement, Judgement::inconclusive);
}

TEST(Gate, DecidesNothingWithThreeRepeatsSixFiguresWithFiveAndThousandsWithTen) {
  EXPECT_EQ(judged(moved(3, 2)).judgement, Judgement::unjudged);
  EXPECT_EQ(judged(moved(3, 1)).judgement, Judgement::unjudged);
  EXPECT_EQ(judged(moved(5, 2), 6).judgement, Judgement::regression);
  EXPECT_EQ(judged(moved(5, 2), 7).judgement, Judgement::unjudged);
  EXPECT_EQ(judged(moved(5, 2), 7).repeats_needed, 6);
  EXPECT_EQ(judged(moved(10, 2), 2000).judgement, Judgement::regression);
}

/// Ping-pongs whose repeats differ in speed by `spread`, as fresh processes do, so that the messages of
/// one repeat are not independent evidence.
class SimulatedRuns {
 public:
  explicit SimulatedRuns(double spread) : spread_(spread) {}

  /// Of p50 and p99. In NEW every message takes `slowdown` times as long, and every `stall_every`-th stalls.
  std::vector<Shift> compare(std::size_t repeats, double slowdown, int stall_every = 0) {
    std::vector<Evidence> figures(2);
    for (std::size_t i = 0; i < repeats; ++i) {
      add_repeat(figures, &Evidence::before, 1, 0);
      add_repeat(figures, &Evidence::after, slowdown, stall_every);
    }
    return judge_shifts(figures, 0.05);
  }

 private:
  // The standard's distributions differ between libraries; its generator does not.
  double uniform() { return (static_cast<double>(random_()) + 0.5) / 0x1p32; }

  void add_repeat(std::vector<Evidence>& figures, Values Evidence::* side, double slowdown, int stall_every) {
    const double speed = slowdown * std::exp(spread_ * normal_score(uniform()));
    Values times(200);
    int number = 0;
    for (auto& time : times) {
      const bool stalls = stall_every > 0 && ++number % stall_every == 0;
      time = speed * (1 - 0.1 * std::log(uniform())) + (stalls ? 10 : 0);
    }
    std::ranges::sort(times);
    (figures[0].*side).push_back(times[99]);
    (figures[1].*side).push_back(times[197]);
  }

  double spread_;
  std::mt19937 random_{1};
};

constexpr int comparisons = 200;

bool regressed(const Shift& shift) { return shift.judgement == Judgement::regression; }

TEST(SimulatedGate, RarelyRaisesAFalseAlarmHoweverNoisyTheRepeats) {
  for (const double spread : {0.02, 0.3}) {
    SimulatedRuns runs(spread);
    int alarms = 0;
    for (int i = 0; i < comparisons; ++i)
      alarms += std::ranges::any_of(runs.compare(10, 1), regressed) ? 1 : 0;
    EXPECT_LE(alarms, comparisons * 5 / 100) << spread;
  }
}

TEST(SimulatedGate, CatchesATenPercentSlowdown) {
  SimulatedRuns runs(0.03);
  int caught = 0;
  for (int i = 0; i < comparisons; ++i) caught += regressed(runs.compare(10, 1.1)[0]) ? 1 : 0;
  EXPECT_GE(caught, comparisons * 95 / 100);
}

TEST(SimulatedGate, CatchesARareStallInTheTailOnly) {
  SimulatedRuns runs(0.02);
  for (int i = 0; i < comparisons / 4; ++i) {
    const auto shifts = runs.compare(10, 1, 50);
    EXPECT_FALSE(regressed(shifts[0]));
    EXPECT_TRUE(regressed(shifts[1]));
  }
}

TEST(SimulatedGate, AdvisesRepeatsThatUsuallyDecide) {
  SimulatedRuns runs(0.1);
  int advised = 0;
  int decided = 0;
  while (advised < 20) {
    const auto first = runs.compare(6, 1.15)[0];
    if (first.judgement != Judgement::inconclusive || first.repeats_needed.value_or(99) > 40) continue;
    ++advised;
    decided += regressed(runs.compare(*first.repeats_needed, 1.15)[0]) ? 1 : 0;
  }
  EXPECT_GE(decided, 14);
}

}  // namespace
}  // namespace mwbench
