#include "scenario/units.hpp"

#include <fmt/format.h>

#include <random>

#include "refusal.hpp"
#include "scenario/budget.hpp"
#include "scenario/cpu_choice.hpp"

namespace mwbench {
namespace {

using testing::ElementsAre;

std::vector<double> sizes(std::string_view text) {
  return parse_list(text, [](std::string_view item) { return static_cast<double>(parse_size(item)); });
}

TEST(Units, ReadsSizesInAnyCaseWithBareLettersBinary) {
  EXPECT_THAT(sizes("10, 64KiB, 1MB, 2m, 3 k, 1e3, 1.5kib, 50 B"),
              ElementsAre(10, 65'536, 1'000'000, 2'097'152, 3072, 1000, 1536, 50));
}

TEST(Units, ReadsRatesAndTimes) {
  EXPECT_EQ(parse_rate("0.5"), 0.5);
  EXPECT_EQ(parse_rate("10k"), 10'000);
  EXPECT_EQ(parse_rate("1 kHz"), 1000);
  EXPECT_EQ(parse_duration("500µs"), 500us);
  EXPECT_EQ(parse_duration("1.5 MS"), 1500us);
  EXPECT_EQ(parse_duration("2h"), 7200s);
}

TEST(Units, RefusesWhatIsNoQuantity) {
  for (const char* text : {"", "-1", "nan", "inf", "1e400", "12 parsecs", "0x10", "1.5", "1.000"}) {
    EXPECT_THAT([&] { parse_size(text); }, is_refused_with(text));
  }
  EXPECT_THAT([] { parse_duration("30"); }, is_refused_with("with a unit"));
}

TEST(Units, ReadsBackEverySizeThatItPrints) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 2000; ++round) {
    const auto size = (1 + random() % 5000) << (random() % 30);
    ASSERT_EQ(parse_size(format_size(size)), size);
  }
}

TEST(Units, PrintsThreeDigitsAndNeverRoundsUpToFour) {
  EXPECT_EQ(format_time(11'749.0), "11.7 µs");
  EXPECT_EQ(format_time(999'600.0), "1.00 ms");
  EXPECT_EQ(format_time(28.0), "28 ns");
}

TEST(Ranges, DoubleMultiplyOrAdd) {
  EXPECT_THAT(sizes("64..300"), ElementsAre(64, 128, 256));
  EXPECT_THAT(sizes("64..1KiB:x4"), ElementsAre(64, 256, 1024));
  EXPECT_THAT(sizes("8,128..600000:+256KiB"), ElementsAre(8, 128, 262'272, 524'416));
  EXPECT_THAT(parse_list("0.1..0.3:+0.1", parse_rate), ElementsAre(0.1, 0.2, 0.3));
}

TEST(Ranges, HoldExactlyTheValuesOfALoop) {
  std::mt19937_64 random(2);
  for (int round = 0; round < 500; ++round) {
    const auto first = 1 + random() % 1000;
    const auto last = first + random() % 5000;
    const auto step = 2 + random() % 50;
    const bool adds = random() % 2 == 0;
    std::vector<double> expected;
    for (auto value = first; value <= last; value = adds ? value + step : value * step) {
      expected.push_back(static_cast<double>(value));
    }
    ASSERT_EQ(sizes(fmt::format("{}..{}:{}{}", first, last, adds ? '+' : 'x', step)), expected);
  }
}

TEST(Ranges, RefuseThoseThatFallOrNeverEnd) {
  EXPECT_THAT([] { sizes("64..8"); }, is_refused_with("must rise"));
  EXPECT_THAT([] { sizes("8..64:x1"); }, is_refused_with("must rise"));
  EXPECT_THAT([] { sizes("8..1GiB:+1"); }, is_refused_with("at most"));
  EXPECT_THAT([] { sizes("60,000"); }, is_refused_with("a comma separates"));
}

TEST(CpuChoice, ReadsListsAndRoles) {
  EXPECT_THAT(parse_cpu_choice("2,4-6").pool, ElementsAre(2, 4, 5, 6));
  EXPECT_EQ(to_text(parse_cpu_choice("Publisher=2 : subscriber=3-5:broker=6")),
            "publisher=2:subscriber=3,4,5:broker=6");
  EXPECT_THAT([] { parse_cpu_choice("5-2"); }, is_refused_with("5-2"));
  EXPECT_THAT([] { parse_cpu_choice("publsher=1"); }, is_refused_with("did you mean \"publisher\""));
}

TEST(Budgets, ReadEveryKindOfFigure) {
  const auto budget =
      parse_budget("P99.9 <= 1.5ms, lost<1%, transit.mean<20us, throughput>10k, bytes_per_s>=1MiB/s");
  EXPECT_EQ(budget[0].metric.name, "p99_9");
  EXPECT_TRUE(budget[0].allows(1'500'000));
  EXPECT_FALSE(budget[0].allows(1'500'001));
  EXPECT_TRUE(budget[1].share);
  EXPECT_EQ(budget[2].metric.group, "transit_ns");
  EXPECT_FALSE(budget[3].allows(10'000));
  EXPECT_TRUE(budget[3].allows(10'001));
  EXPECT_EQ(budget[4].bound, 1 << 20);
}

TEST(Budgets, RefuseWhatCannotBeMeant) {
  EXPECT_THAT([] { parse_budget("p99"); }, is_refused_with("quote it"));
  EXPECT_THAT([] { parse_budget("p99<500"); }, is_refused_with("with a unit"));
  EXPECT_THAT([] { parse_budget("p99>1ms"); }, is_refused_with("upper limit"));
  EXPECT_THAT([] { parse_budget("lots=0"); }, is_refused_with("did you mean \"lost\""));
  for (const auto* budget : {"p95<1ms", "rtt.p99.5<1ms", "p999<1ms"}) {
    EXPECT_THAT([&] { parse_budget(budget); }, is_refused_with("are p25, p50, p75, p90, p99, p99.9, p99.99"));
  }
}

}  // namespace
}  // namespace mwbench
