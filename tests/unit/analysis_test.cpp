#include <gmock/gmock.h>

#include <map>
#include <numeric>
#include <random>

#include "analysis/budget_check.hpp"
#include "analysis/measure.hpp"
#include "analysis/statistics.hpp"
#include "results/sample_rows.hpp"

namespace mwbench {
namespace {

using testing::ElementsAre;

Statistics of(std::vector<std::int64_t> values, std::vector<std::size_t> ends = {}) {
  ends.push_back(values.size());
  return statistics_of(values, ends).value();
}

TEST(Statistics, MatchAListWorkedOutOnPaper) {
  const auto result = of({4, 2, 5, 4, 9, 4, 7, 5});
  EXPECT_THAT((std::array{result.min, result.p25, result.p50, result.p75, result.p90, result.max}),
              ElementsAre(2, 4, 4, 5, 9, 9));
  EXPECT_EQ(result.mean, 5);
  EXPECT_EQ(result.stddev, 2);
  EXPECT_EQ(result.mean_deviation, (1 + 3 + 0 + 1 + 4 + 1 + 2 + 0) / 8.0);
  EXPECT_EQ(result.jitter, (2 + 3 + 1 + 5 + 5 + 3 + 2) / 7.0);
}

TEST(Statistics, TakeTheNearestRankWithoutRoundingError) {
  std::vector<std::int64_t> values(10'000);
  std::iota(values.begin(), values.end(), 1);
  std::ranges::shuffle(values, std::mt19937(1));
  const auto result = of(values);
  EXPECT_THAT((std::array{result.p50, result.p99, result.p99_9, result.p99_99}),
              ElementsAre(5000, 9900, 9990, 9999));
}

TEST(Statistics, TakeJitterWithinEachPath) {
  EXPECT_EQ(of({10, 12, 1000, 1004}, {2}).jitter, 3);
  EXPECT_FALSE(of({10}).jitter);
  EXPECT_FALSE(statistics_of({}, {}));
}

TEST(Join, AgreesWithAPlainCountOfRandomFaults) {
  std::mt19937 random(3);
  for (int round = 0; round < 300; ++round) {
    const std::uint64_t sent = random() % 40;
    std::vector<Arrival> log;
    for (std::uint64_t seq = 98; seq < 102 + sent; ++seq) {
      for (auto copies = round % 3 == 0 ? 1 : random() % 3; copies > 0; --copies) {
        log.push_back({.seq = seq, .corrupt = random() % 10 == 0});
      }
    }
    if (round % 2 == 0) std::ranges::shuffle(log, random);
    if (round % 5 == 0)
      std::erase_if(log, [&](const Arrival& one) { return one.seq < 100 || one.seq >= 100 + sent; });

    std::map<std::uint64_t, std::vector<const Arrival*>> copies;
    Counts expected;
    for (const auto& arrival : log) {
      if (arrival.seq < 100 || arrival.seq >= 100 + sent) continue;
      const std::uint64_t index = arrival.seq - 100;
      if (copies.contains(index)) ++expected.duplicated;
      if (!copies.contains(index) && copies.upper_bound(index) != copies.end()) ++expected.reordered;
      copies[index].push_back(&arrival);
    }
    const Join join(log, 100, sent);
    for (std::uint64_t index = 0; index < sent; ++index) {
      ASSERT_EQ(join.first(index), copies.contains(index) ? copies[index].front() : nullptr);
      if (!copies.contains(index)) continue;
      ASSERT_EQ(join.copies(index), copies[index].size());
      ASSERT_EQ(&join.nth(join.rank(index)), join.first(index));
      expected.corrupt +=
          std::ranges::any_of(copies[index], [](auto* one) { return one->corrupt != 0; }) ? 1 : 0;
    }
    const auto& counts = join.counts();
    ASSERT_THAT(
        (std::array{counts.received, counts.lost, counts.duplicated, counts.reordered, counts.corrupt}),
        ElementsAre(copies.size(), sent - copies.size(), expected.duplicated, expected.reordered,
                    expected.corrupt));
  }
}

/// A one-way trial at 1 kHz, sent on time, whose messages take the given times. A negative one is lost.
class PacedTrial {
 public:
  PacedTrial(std::size_t count, const std::function<Duration(std::int64_t)>& latency) {
    for (std::uint64_t seq = 0; seq < count; ++seq) {
      const auto index = static_cast<std::int64_t>(seq);
      departures_.push_back({origin + index * 1ms, origin + index * 1ms + 2us});
      if (latency(index) >= 0ns)
        arrivals_.push_back({.at = departures_.back().sent + latency(index), .seq = seq});
    }
  }

  TrialSamples samples() const {
    return {{.size = 100, .rate = 1000, .length = {.count = departures_.size()}},
            {{{.begun = true, .origin = origin}, departures_, {arrivals_}}}};
  }
  BudgetCheck check(std::string_view limit) const {
    return check_limit(parse_budget(limit).at(0), samples(), figures_of(samples()));
  }

 private:
  static constexpr TimePoint origin{50s};
  std::vector<Departure> departures_;
  std::vector<Arrival> arrivals_;
};

TEST(Throughput, OfAPacedTrialThatKeepsUpIsItsRate) {
  const auto throughput = figures_of(PacedTrial(10, [](auto) { return 30us; }).samples()).throughput;
  EXPECT_DOUBLE_EQ(*throughput.sent_per_s, 1000);
  EXPECT_DOUBLE_EQ(*throughput.received_per_s, 1000);
  EXPECT_DOUBLE_EQ(*throughput.bytes_per_s, 100'000);
}

TEST(Overload, IsAQueueThatKeepsGrowingAndNotAStallThatClears) {
  EXPECT_TRUE(latency_keeps_growing(PacedTrial(1000, [](auto index) { return index * 20us; }).samples()));
  for (const std::int64_t begin : {0, 300, 550, 700, 990}) {
    const auto stalled = [=](std::int64_t index) {
      return index >= begin && index < begin + 400 ? (begin + 400 - index) * 1000us : 30us;
    };
    EXPECT_FALSE(latency_keeps_growing(PacedTrial(1000, stalled).samples())) << begin;
  }
}

TEST(Overload, LastsThroughARampUntilTheQueueClears) {
  const auto after_overload = [](const PacedTrial& trial) {
    auto samples = trial.samples();
    EXPECT_FALSE(latency_keeps_growing(samples));
    samples.follows_overload = true;
    return latency_keeps_growing(samples);
  };
  EXPECT_TRUE(after_overload(PacedTrial(100, [](auto) { return 300ms; })));
  EXPECT_FALSE(
      after_overload(PacedTrial(100, [](auto index) { return index < 50 ? (50 - index) * 1000us : 30us; })));
}

TEST(SampleRows, CountWhatIsInFlightAndKeepALostMessageAsARow) {
  const PacedTrial trial(5, [](auto index) { return index == 2 ? -1us : 1500us; });
  std::vector<SampleRow> rows;
  for_each_row(trial.samples(), [&](const SampleRow& row) { rows.push_back(row); });
  const auto column = [&](auto member) {
    std::vector<std::int64_t> cells(rows.size());
    std::ranges::transform(rows, cells.begin(), member);
    return cells;
  };
  EXPECT_THAT(column(&SampleRow::in_flight), ElementsAre(1, 2, 2, 2, 3));
  EXPECT_THAT(column(&SampleRow::copies), ElementsAre(1, 1, 0, 1, 1));
  EXPECT_THAT(column(&SampleRow::arrival_index), ElementsAre(0, 1, no_value, 2, 3));
  EXPECT_THAT(column(&SampleRow::received_ns),
              ElementsAre(1'500'000, 2'500'000, no_value, 4'500'000, 5'500'000));
}

TEST(BudgetCheck, ShowsTheMarginAndTheMessagesBeyond) {
  const PacedTrial trial(200, [](auto index) { return (index + 1) * 1us; });
  const auto held = trial.check("p50<125us");
  EXPECT_EQ(held.verdict, Verdict::held);
  EXPECT_DOUBLE_EQ(*held.margin, 0.2);
  EXPECT_EQ(held.messages_over, 76);
  EXPECT_EQ(trial.check("p99<198us").verdict, Verdict::missed);
  EXPECT_EQ(trial.check("p99<=198us").verdict, Verdict::held);
  EXPECT_EQ(trial.check("p99.9<1s").verdict, Verdict::unjudged);
}

TEST(BudgetCheck, CountsALostMessageAsInfinitelyLate) {
  const PacedTrial trial(200, [](auto index) { return index < 3 ? -1us : (index + 1) * 1us; });
  EXPECT_EQ(trial.check("p99<1s").verdict, Verdict::missed);
  EXPECT_EQ(trial.check("mean<1s").verdict, Verdict::missed);
  EXPECT_EQ(trial.check("p50<1s").value, 103'000);
  EXPECT_EQ(trial.check("p50<1s").messages_over, 3);
  EXPECT_EQ(trial.check("lost<2%").verdict, Verdict::held);
  EXPECT_EQ(trial.check("lost<1%").verdict, Verdict::missed);
}

/// Bursts of 100 at a mean of 1 kHz, through a sender that needs `service` for each message.
std::pair<bool, double> overload_and_rate(std::uint64_t count, Duration service) {
  const Settings settings{.size = 8, .rate = 1000, .arrivals = {.burst = 100}, .length = {.count = count}};
  const Schedule schedule(TimePoint(1s), 1000, settings.arrivals);
  std::vector<Departure> departures;
  std::vector<Arrival> arrivals;
  TimePoint free;
  for (std::uint64_t seq = 0; seq < count; ++seq) {
    const auto sent = std::max(free, schedule.due(seq));
    departures.push_back({sent, free = sent + service});
    arrivals.push_back({.at = free, .seq = seq});
  }
  const TrialSamples samples(settings, {{{.begun = true, .origin = TimePoint(1s)}, departures, {arrivals}}});
  return {latency_keeps_growing(samples), figures_of(samples).throughput.sent_per_s.value()};
}

TEST(Bursts, AreOverloadOnlyIfOneIsNotClearedBeforeTheNext) {
  for (const std::uint64_t count : {200, 300, 950, 5000}) {
    EXPECT_THAT(overload_and_rate(count, 500us), testing::Pair(false, testing::DoubleEq(1000))) << count;
    EXPECT_THAT(overload_and_rate(count, 2ms), testing::Pair(true, testing::DoubleNear(500, 2))) << count;
  }
}

}  // namespace
}  // namespace mwbench
