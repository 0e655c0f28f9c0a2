#include "host/placement.hpp"

#include "host/recording.hpp"
#include "refusal.hpp"
#include "scenario/cpu_choice.hpp"

namespace mwbench {
namespace {

using testing::ElementsAre;

const Topology two_cores{{{0}, {1}}};
const Topology four_cores_with_smt{{{0, 4}, {1, 5}, {2, 6}, {3, 7}}};

Placement place(const Settings& settings, const Topology& topology, const Cpus& taken) {
  return mwbench::place(settings, seats_of(settings), topology, taken);
}

TEST(Placement, GivesStreamsTheCoresThatAreSpareButOne) {
  const Topology six_cores{{{0}, {1}, {2}, {3}, {4}, {5}}};
  const auto placement = place({.streams = 4}, six_cores, {});
  EXPECT_THAT(placement.workers, ElementsAre(Cpus{1, 2}, Cpus{3, 4}));
  EXPECT_THAT(placement.broker, ElementsAre(0, 5));
  EXPECT_THAT(place({.streams = 4}, two_cores, {}).workers, ElementsAre(Cpus{0}, Cpus{1}));
}

TEST(Placement, KeepsNoCoreForARoleOnAnotherMachine) {
  const Settings settings{.cpus = parse_cpu_choice("publisher=9")};
  EXPECT_THAT(mwbench::place(settings, {{0, true, 0}, {0, true, 1}}, two_cores, {}).workers,
              ElementsAre(Cpus{0}, Cpus{1}));
  EXPECT_THAT(mwbench::place(settings, {}, two_cores, {}).broker, ElementsAre(0, 1));
}

TEST(Placement, GivesEachWorkerAPhysicalCoreAndTheBrokerTheRest) {
  const auto placement = place({}, four_cores_with_smt, {});
  EXPECT_THAT(placement.workers, ElementsAre(Cpus{1}, Cpus{2}));
  EXPECT_THAT(placement.broker, ElementsAre(0, 4, 3, 7));
  EXPECT_FALSE(placement.oversubscribed);
}

TEST(Placement, AvoidsTheCoreOfAnotherRealTimeProgram) {
  EXPECT_THAT(place({}, four_cores_with_smt, {5}).workers, ElementsAre(Cpus{2}, Cpus{3}));
}

TEST(Placement, LetsThePublisherKeepItsCoreWhenTooFewAreLeft) {
  const auto placement = place({.subscribers = 3}, two_cores, {});
  EXPECT_THAT(placement.workers, ElementsAre(Cpus{0}, Cpus{1}, Cpus{1}, Cpus{1}));
  EXPECT_THAT(placement.broker, ElementsAre(0, 1));
  EXPECT_TRUE(placement.oversubscribed);
  EXPECT_FALSE(placement.shares_core(0, false));
  EXPECT_TRUE(placement.shares_core(0, true));
}

TEST(Placement, CallsTwoThreadsOfOneCoreOversubscribed) {
  EXPECT_TRUE(place({.cpus = parse_cpu_choice("1,5")}, four_cores_with_smt, {}).oversubscribed);
  EXPECT_THAT(place({}, {{{3}}}, {}).workers, ElementsAre(Cpus{3}, Cpus{3}));
}

TEST(Placement, FollowsRolesAndRefusesACpuThatIsNotAllowed) {
  const auto placement =
      place({.subscribers = 2, .cpus = parse_cpu_choice("subscriber=0-1:broker=3")}, four_cores_with_smt, {});
  EXPECT_THAT(placement.workers, ElementsAre(Cpus{2}, Cpus{0}, Cpus{1}));
  EXPECT_THAT(placement.broker, ElementsAre(3));
  EXPECT_THAT([] { place({.cpus = parse_cpu_choice("1,9")}, two_cores, {}); }, is_refused_with("CPU 9"));
}

TEST(Placement, KnowsWhichTrialsSaturateEveryCore) {
  const auto saturated = [](const Settings& settings, const Topology& topology) {
    return saturates({settings}, seats_of(settings), place(settings, topology, {}), topology);
  };
  EXPECT_TRUE(saturated({}, two_cores));
  EXPECT_FALSE(saturated({}, four_cores_with_smt));
  EXPECT_FALSE(saturated({.pattern = Pattern::echo, .watermark = 1}, two_cores));
  EXPECT_TRUE(saturated({.pattern = Pattern::echo, .watermark = 1, .receive = ReceiveMode::spin}, two_cores));
  EXPECT_FALSE(saturated({.rate = 100, .receive = ReceiveMode::spin}, two_cores));
}

TEST(LogSize, HoldsTenMillionWholeAndAnythingLongerInASmallRing) {
  constexpr std::uint64_t memory = 8ULL << 30;
  EXPECT_GT(log_size_for({.length = {.count = 10'000'000}}, 1, memory).spill_at, 10'000'000);
  EXPECT_LE(log_size_for({.length = {.count = 10'000'000}}, 2, memory).capacity * sizeof(Arrival), 24 << 20);
  EXPECT_LE(
      log_size_for({.rate = 10'000, .length = {.duration = 15min}}, 1, memory).capacity * sizeof(Arrival),
      24 << 20);
  EXPECT_LT(log_size_for({.length = {.count = 10'000'000}, .subscribers = 100}, 1, memory).capacity *
                sizeof(Arrival) * 100,
            memory / 2);
}

}  // namespace
}  // namespace mwbench
