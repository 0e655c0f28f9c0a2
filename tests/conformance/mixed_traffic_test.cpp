// Fan-in and streams, on every variant whose adapter declares them.

#include "rig.hpp"

namespace mwbench::conformance {
namespace {

/// Messages that alternate between a few bytes and `max_size`.
std::vector<Message> series(std::size_t count, std::size_t max_size, std::size_t publisher = 0) {
  std::vector<Message> messages;
  messages.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    messages.push_back(random_message(i % 2 == 0 ? max_size : 9, max_size + i, publisher));
  }
  return messages;
}

using FanIn = Rig;

constexpr Workload fan_in{
    .min_size = 8, .max_size = 30'000, .subscribers = 2, .processes = 5, .publishers = 3};

TEST_P(FanIn, DeliversEachPublishersMessagesInOrderToEverySubscriber) {
  connect({fan_in});
  std::vector<std::function<void()>> tasks;
  tasks.reserve(fan_in.publishers);
  for (std::size_t publisher = 0; publisher < fan_in.publishers; ++publisher) {
    tasks.emplace_back(
        [this, publisher] { flows[0].expect_delivered_singly(series(10, fan_in.max_size, publisher)); });
  }
  run_together(tasks);
}

INSTANTIATE_TEST_SUITE_P(Adapters, FanIn, testing::ValuesIn(variants_with(&Abilities::fan_in, {fan_in})),
                         test_name);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(FanIn);

using Streams = Rig;

/// The smallest comes first, so that whatever is sized by the first stream alone is too small.
std::vector<Workload> mixed_streams(std::size_t large) {
  const Workload common{.min_size = 8, .processes = 3, .streams = 4};
  std::vector streams(common.streams, common);
  streams[0].max_size = 64;
  streams[0].echo = true;
  streams[1].max_size = large;
  streams[1].subscribers = 2;
  streams[2].max_size = 200;
  streams[2].delivery = Delivery::best_effort;
  streams[3].max_size = 3000;
  streams[3].echo = true;
  return streams;
}

TEST_P(Streams, KeepApartWhileEachIsDrivenByItsOwnThread) {
  const auto streams = mixed_streams(largest_supported({30'000, 300'000}));
  connect(streams);
  std::vector<std::function<void()>> tasks;
  tasks.reserve(streams.size());
  for (std::size_t i = 0; i < streams.size(); ++i) {
    tasks.emplace_back([&, i] { flows[i].expect_delivered_singly(series(10, streams[i].max_size)); });
  }
  run_together(tasks);
  for (const auto& transport : transports) EXPECT_FALSE(transport->describe().empty());
}

INSTANTIATE_TEST_SUITE_P(Adapters, Streams,
                         testing::ValuesIn(variants_with(&Abilities::streams, mixed_streams(30'000))),
                         test_name);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Streams);

}  // namespace
}  // namespace mwbench::conformance
