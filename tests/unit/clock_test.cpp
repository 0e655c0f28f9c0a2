#include <gtest/gtest.h>

#include <random>

#include "analysis/clock_fit.hpp"

namespace mwbench {
namespace {

constexpr TimePoint begin{5000s};

struct SimulatedClock {
  Duration offset;
  double ppm = 0;
  /// From `begin` plus 50 s on, it gains this much more.
  double later_ppm = 0;

  TimePoint at(TimePoint time) const {
    const auto gain = [](Duration since, double rate) {
      return Duration(std::llround(to_seconds(since) * rate * 1e3));
    };
    return time + offset + gain(time - begin, ppm) + gain(std::max(0ns, time - begin - 50s), later_ppm);
  }
  ClockReading read(TimePoint asked, Duration there, Duration back) const {
    return {asked, at(asked + there), asked + there + back};
  }
};

Duration worst_miss(const ClockFit& fit, const SimulatedClock& clock, TimePoint until) {
  Duration worst{};
  for (auto time = begin + 1ms; time <= until; time += 250ms) {
    worst = std::max(worst, std::chrono::abs(fit.to_reference(clock.at(time)) - time));
  }
  return worst;
}

TEST(ClockFit, HoldsTheTruthWithinItsBoundHoweverUnequalTheWays) {
  std::mt19937 random(1);
  const auto way = [&] { return Duration(random() % 40'000); };
  for (int round = 0; round < 200; ++round) {
    const SimulatedClock clock{round % 2 == 0 ? 1000s : -1000s, round % 3 == 0 ? 50.0 : -50.0};
    const std::array readings{clock.read(begin, way(), way()), clock.read(begin + 100s, way(), way())};
    const auto fit = fit_clock(readings, begin + 100s);
    ASSERT_LE(fit.error, 40us);
    // Uncorrected, the drift alone would be 5 ms.
    ASSERT_LE(worst_miss(fit, clock, begin + 100s), fit.error + 5ns);
    ASSERT_NEAR(fit.drift * 1e6, clock.ppm, 0.8);
  }
}

TEST(ClockFit, WidensItsBoundWhenTheDriftChanges) {
  const SimulatedClock clock{1000s, 50, 10};
  std::vector<ClockReading> readings;
  for (auto time = begin; time <= begin + 100s; time += 2s) readings.push_back(clock.read(time, 10us, 10us));
  const auto fit = fit_clock(readings, begin + 100s);
  EXPECT_GT(worst_miss(fit, clock, begin + 100s), 240us);
  EXPECT_LE(worst_miss(fit, clock, begin + 100s), fit.error);
  EXPECT_LT(fit.error, 270us);
}

TEST(ClockFit, AllowsForAnyDriftAfterItsLastReading) {
  const SimulatedClock clock{3s, 300};
  const std::array readings{clock.read(begin, 10us, 10us)};
  const auto fit = fit_clock(readings, begin + 2s);
  EXPECT_LE(worst_miss(fit, clock, begin + 2s), fit.error);
}

TEST(Alignment, KeepsRoundTripsExactAndCorrectsOneWayTimes) {
  const SimulatedClock sender{1000s, 50};
  const SimulatedClock receiver{-77s, -30};
  const auto fit = [](const SimulatedClock& clock) {
    return fit_clock(std::array{clock.read(begin, 5us, 5us), clock.read(begin + 100s, 5us, 5us)}, begin);
  };
  const auto publisher = fit(sender);
  const auto subscriber = fit(receiver);
  const auto sent = begin + 90s;
  std::array departures{Departure{sender.at(sent), sender.at(sent) + 3us}};
  std::array arrivals{Arrival{.at = receiver.at(sent + 200us)}};
  std::array returns{Arrival{.at = sender.at(sent) + 400'001ns}};
  Alignment(publisher, publisher).apply(departures);
  Alignment(subscriber, publisher).apply(arrivals);
  Alignment(publisher, publisher).apply(returns);
  EXPECT_EQ(returns[0].at - departures[0].sent, 400'001ns);
  EXPECT_LE(std::chrono::abs(arrivals[0].at - departures[0].sent - 200us), 20ns);
  EXPECT_EQ(arrivals[0].called, TimePoint());
}

}  // namespace
}  // namespace mwbench
