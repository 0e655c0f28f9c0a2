#include "worker/pacer.hpp"

#include <gtest/gtest.h>

#include "worker/payload.hpp"
#include "worker/schedule.hpp"

namespace mwbench {
namespace {

/// A clock that moves only as it is used, and whose sleeps overrun.
struct World {
  TimePoint time{1000s};
  Duration oversleep = 30us;
  int yields = 0;
  /// What another thread takes of each yield, and all the time in which this one did not run.
  Duration others_turn{};
  Duration away{};
};

struct SimulatedTime {
  World* world;

  TimePoint now() const { return world->time += 20ns; }
  void sleep_until(TimePoint alarm) const {
    leave_for(std::max(0ns, alarm - world->time) + world->oversleep);
  }
  void yield() const {
    world->time += 400ns;
    leave_for(world->others_turn);
    ++world->yields;
  }
  Duration cpu_time() const { return (world->time += 200ns).time_since_epoch() - world->away; }

  void leave_for(Duration time) const {
    world->time += time;
    world->away += time;
  }
};

/// How late each message leaves, when the publish of message `stalled` takes `stall`.
std::vector<Duration> lags(World& world, double rate, std::size_t count, std::size_t stalled = 0,
                           Duration stall = 0ns) {
  Pacer pacer(SimulatedTime{&world});
  const Schedule schedule(world.time + 1ms, rate);
  std::vector<Duration> late;
  for (std::size_t index = 0; index < count; ++index) {
    late.push_back(pacer.wait_until(schedule.due(index), true) - schedule.due(index));
    if (index == stalled) world.time += stall;
  }
  return late;
}

TEST(Schedule, GathersNoRoundingErrorInADay) {
  EXPECT_EQ(Schedule({}, 600).due(1), TimePoint(1'666'667ns));
  EXPECT_EQ(Schedule({}, 600).due(600 * 86'400), TimePoint(24h));
  EXPECT_EQ(Schedule({}, 0.5).due(3), TimePoint(6s));
}

TEST(Pacer, IsNeverEarlyAndAtMostOneClockReadLate) {
  World world;
  for (const auto lag : lags(world, 800, 100)) {
    ASSERT_GE(lag, 0ns);
    ASSERT_LE(lag, 20ns);
  }
  EXPECT_GT(world.yields, 0);
}

TEST(Pacer, ChargesAStallToEveryMessageDueDuringIt) {
  World world;
  const auto late = lags(world, 1000, 100, 10, 50'500us);
  EXPECT_EQ(std::ranges::count_if(late, [](Duration lag) { return lag > 1us; }), 50);
  EXPECT_NEAR(to_seconds(late[11]), 0.0495, 1e-6);
  EXPECT_LE(late[61], 20ns);
}

TEST(Pacer, WakesEarlierOnAMachineThatWakesLate) {
  World world{.oversleep = 220us};
  const auto late = lags(world, 100, 20);
  EXPECT_GT(late.front(), 50us);
  EXPECT_LE(late[1], 20ns);
}

TEST(Pacer, SleepsForMostOfALongWaitAndAccountsForTheRest) {
  World world;
  Pacer pacer(SimulatedTime{&world});
  pacer.wait_until(world.time + 10ms, false);
  EXPECT_NEAR(to_seconds(pacer.spun()), 120e-6, 1e-6);
  EXPECT_EQ(world.yields, 0);
}

TEST(Pacer, AccountsOnlyForItsOwnTurnsBesideAnotherSpinner) {
  World world{.others_turn = 420ns};
  Pacer pacer(SimulatedTime{&world});
  pacer.wait_until(world.time + 10ms, true);
  EXPECT_NEAR(to_seconds(pacer.spun()), 115e-6 / 2 + 5e-6, 1e-6);
}

TEST(Payload, NoticesAnyChangedByteAtEverySizeAndAfterEveryOtherSize) {
  Payload sender(7, 300);
  const Payload receiver(7, 300);
  for (const std::size_t size : {300, 9, 12, 64, 15, 16, 17, 8, 23, 299, 300}) {
    const auto composed = sender.compose(Identity{size, 5, 1, Phase::measured}, size);
    std::vector message(composed.begin(), composed.end());
    ASSERT_EQ(message.size(), size);
    ASSERT_TRUE(receiver.intact(message, size, true)) << size;
    ASSERT_FALSE(receiver.intact(message, size + 1, false));
    for (std::size_t byte = size < 16 ? 8 : 0; byte < size; ++byte) {
      message[byte] ^= std::byte{1};
      ASSERT_FALSE(receiver.intact(message, size, true)) << size << " " << byte;
      ASSERT_EQ(receiver.intact(message, size, false), byte >= 8 && byte + 8 < size);
      message[byte] ^= std::byte{1};
    }
  }
}

}  // namespace
}  // namespace mwbench
