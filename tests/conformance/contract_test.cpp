// The Transport contract, on every variant under variants/, against the real library and broker.
// Run one adapter's with --gtest_filter='*/NAME*'.

#include <algorithm>

#include "rig.hpp"

namespace mwbench::conformance {
namespace {

using Contract = Rig;

TEST_P(Contract, DeliversEverySizeWholeToEverySubscriber) {
  const std::vector<std::size_t> sizes{8, 9, 11, 127, 1021, 60'000, 65'537, (2 << 20) + 129};
  const auto largest = largest_supported(sizes);
  ASSERT_GE(largest, 1021);
  connect({{.max_size = largest, .subscribers = 2}});
  std::vector<Message> messages;
  for (const auto size : sizes) {
    if (size <= largest) messages.push_back(random_message(size, size));
  }
  flows[0].expect_delivered_singly(messages);
}

TEST_P(Contract, DeliversUnderBestEffortToASubscriberThatNeverWaits) {
  connect({{.delivery = Delivery::best_effort, .max_size = 50, .polled = !variant.options.listener()}});
  flows[0].expect_delivered_singly({random_message(50, 1), random_message(50, 2), random_message(49, 3)});
  EXPECT_FALSE(transports.front()->describe().empty());
}

TEST_P(Contract, KeepsItsGuaranteeInAFloodWhileTheSubscriberPauses) {
  const Workload workload{.min_size = 8, .max_size = 1000, .flood = true};
  connect({workload});
  auto& flow = flows[0];
  auto& reader = flow.readers.front();
  reader.paused = true;
  const std::jthread resume([&] {
    std::this_thread::sleep_for(500ms);
    reader.paused = false;
  });
  std::vector<Message> messages;
  while (messages.size() < 6000) flow.send(messages.emplace_back(random_message(1000, messages.size())));
  flow.flush();

  if (traits_for(workload).guarantee == Delivery::reliable) {
    EXPECT_TRUE(eventually([&] { return reader.count() >= messages.size(); })) << reader.count();
    EXPECT_TRUE(reader.messages() == messages);
    return;
  }
  ASSERT_TRUE(eventually([&] { return reader.count() > 0; }));
  auto next = messages.begin();
  for (const auto& received : reader.messages()) {
    next = std::find(next, messages.end(), received);
    ASSERT_TRUE(next++ != messages.end()) << "a message was changed, repeated or reordered";
  }
}

INSTANTIATE_TEST_SUITE_P(Adapters, Contract, testing::ValuesIn(listed_variants()), test_name);

}  // namespace
}  // namespace mwbench::conformance
