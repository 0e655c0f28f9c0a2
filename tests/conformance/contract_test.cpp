// The Transport contract, on every variant under variants/, against the real library and broker.
// Run one adapter's with --gtest_filter='*/NAME*'.

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <fstream>
#include <mutex>
#include <random>
#include <thread>

#include "runner/private_broker.hpp"
#include "scenario/variant.hpp"

namespace mwbench {
namespace adapters {
Adapter seqpacket();
}  // namespace adapters

namespace {

const Registry& registry_with_example() {
  static const auto registry = [] {
    auto all = built_registry();
    all.adapters.push_back(adapters::seqpacket());
    return all;
  }();
  return registry;
}

using Message = std::string;
constexpr std::string_view probe = "a probe.";

std::vector<std::string> listed_variants() {
  std::vector<std::string> lines;
  for (const auto& entry : std::filesystem::directory_iterator(MWBENCH_VARIANTS)) {
    std::ifstream file(entry.path());
    for (std::string line; std::getline(file, line);) {
      if (!line.empty() && line.front() != '#') lines.push_back(line);
    }
  }
  std::ranges::sort(lines);
  return lines;
}

Message random_message(std::size_t size, std::size_t seed) {
  std::mt19937 random(seed);
  Message message(size, '\0');
  for (char& byte : message) byte = static_cast<char>(random());
  return message;
}

class Inbox final : public Sink {
 public:
  void deliver(Bytes bytes) override {
    Message message(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    const std::scoped_lock lock(mutex_);
    if (message == probe) {
      probed = true;
    } else {
      messages_.push_back(std::move(message));
      ++count;
    }
  }
  void fail(const std::string& cause) override { ADD_FAILURE() << cause; }
  std::vector<Message> messages() {
    const std::scoped_lock lock(mutex_);
    return messages_;
  }

  std::atomic<bool> probed = false;
  std::atomic<std::size_t> count = 0;

 private:
  std::mutex mutex_;
  std::vector<Message> messages_;
};

/// A subscriber as its own process would have it, read on a thread.
struct Reader {
  Reader(const Variant& variant, const Session& session, const Topic& topic)
      : transport(variant.adapter->open(session)), subscriber(transport->open_subscriber(topic)) {
    if (session.options.listener()) subscriber->listen(inbox);
  }

  void start(Duration patience) {
    thread = std::jthread([this, patience](const std::stop_token& stop) {
      try {
        while (!stop.stop_requested()) {
          if (paused || !subscriber->receive(inbox, patience)) std::this_thread::sleep_for(100us);
        }
      } catch (const Failure& failure) {
        inbox.fail(failure.what());
      }
    });
  }

  Inbox inbox;
  std::atomic<bool> paused = false;
  std::unique_ptr<Transport> transport;
  std::unique_ptr<Subscriber> subscriber;
  std::jthread thread;
};

template <typename Condition>
bool eventually(Condition holds, Duration patience = 20s) {
  const auto deadline = Clock::now() + patience;
  while (!holds()) {
    if (Clock::now() > deadline) return false;
    std::this_thread::sleep_for(200us);
  }
  return true;
}

const PrivateBroker& shared_broker(const BrokerRecipe& recipe) {
  static const TempDir logs;
  static std::map<std::string, PrivateBroker> brokers;
  const auto mwbench = std::filesystem::path(own_executable()).replace_filename("mwbench");
  return brokers.try_emplace(recipe.name, recipe, mwbench, logs.path() / recipe.name).first->second;
}

class Contract : public testing::TestWithParam<std::string> {
 protected:
  Traits traits_for(const Workload& workload) const {
    return variant.adapter->assess(variant.options, workload);
  }

  /// The largest of `sizes` that the adapter takes, since udp takes only a datagram.
  std::size_t largest_supported(const std::vector<std::size_t>& sizes) const {
    std::size_t largest = 0;
    for (const auto size : sizes) {
      if (traits_for({.min_size = 8, .max_size = size}).unsupported.empty()) largest = size;
    }
    return largest;
  }

  void connect(Workload workload) {
    workload.min_size = probe.size();
    workload.processes = workload.subscribers + 1;
    ASSERT_EQ(traits_for(workload).unsupported, "");
    Session session{variant.options, workload, 1 + getpid() % 100};
    if (const auto recipe = variant.private_broker()) {
      session.options.values["url"] = shared_broker(*recipe).started().url;
    }
    const Topic topic{"contract_" + std::to_string(std::random_device()()), "data_0", workload.subscribers};
    std::vector<std::string> addresses;
    addresses.reserve(workload.subscribers);
    while (addresses.size() < workload.subscribers) {
      addresses.push_back(readers.emplace_back(variant, session, topic).subscriber->address());
    }
    transport = variant.adapter->open(session);
    publisher = transport->open_publisher(topic, addresses);
    for (auto& reader : readers) {
      if (!variant.options.listener()) reader.start(workload.polled ? 0ms : 20ms);
    }
    const auto probed = [this] {
      return std::ranges::all_of(readers, [](Reader& r) { return r.inbox.probed.load(); });
    };
    ASSERT_TRUE(eventually([&] {
      send(probe);
      flush();
      return eventually(probed, 20ms);
    }));
  }

  void send(std::string_view message) {
    ASSERT_TRUE(eventually([&] { return publisher->publish(std::as_bytes(std::span(message)), 10ms); }));
  }

  void flush() {
    ASSERT_TRUE(eventually([&] { return publisher->flush(10ms); }));
  }

  /// Waits for each message before the next, with no flush, so that even best-effort loses none.
  void expect_delivered_singly(const std::vector<Message>& messages) {
    for (std::size_t i = 0; i < messages.size(); ++i) {
      send(messages[i]);
      for (auto& reader : readers) {
        ASSERT_TRUE(eventually([&] { return reader.inbox.count > i; })) << messages[i].size() << " bytes";
      }
    }
    for (auto& reader : readers) EXPECT_TRUE(reader.inbox.messages() == messages);
  }

  void TearDown() override {
    for (auto& reader : readers) reader.thread = {};
    for (auto& reader : readers) reader.subscriber.reset();
  }

  Variant variant = parse_variants(GetParam(), registry_with_example()).front();
  std::list<Reader> readers;
  std::unique_ptr<Transport> transport;
  std::unique_ptr<Publisher> publisher;
};

TEST_P(Contract, DeliversEverySizeWholeToEverySubscriber) {
  const std::vector<std::size_t> sizes{8, 9, 11, 127, 1021, 60'000, 65'537, (2 << 20) + 129};
  const auto largest = largest_supported(sizes);
  ASSERT_GE(largest, 1021);
  ASSERT_NO_FATAL_FAILURE(connect({.max_size = largest, .subscribers = 2}));
  std::vector<Message> messages;
  for (const auto size : sizes) {
    if (size <= largest) messages.push_back(random_message(size, size));
  }
  expect_delivered_singly(messages);
}

TEST_P(Contract, DeliversUnderBestEffortToASubscriberThatNeverWaits) {
  ASSERT_NO_FATAL_FAILURE(
      connect({.delivery = Delivery::best_effort, .max_size = 50, .polled = !variant.options.listener()}));
  expect_delivered_singly({random_message(50, 1), random_message(50, 2), random_message(49, 3)});
  EXPECT_FALSE(transport->describe().empty());
}

TEST_P(Contract, KeepsItsGuaranteeInAFloodWhileTheSubscriberPauses) {
  const Workload workload{.min_size = 8, .max_size = 1000, .flood = true};
  ASSERT_NO_FATAL_FAILURE(connect(workload));
  auto& reader = readers.front();
  reader.paused = true;
  const std::jthread resume([&] {
    std::this_thread::sleep_for(500ms);
    reader.paused = false;
  });
  std::vector<Message> messages;
  while (messages.size() < 6000) send(messages.emplace_back(random_message(1000, messages.size())));
  flush();

  if (traits_for(workload).guarantee == Delivery::reliable) {
    EXPECT_TRUE(eventually([&] { return reader.inbox.count >= messages.size(); })) << reader.inbox.count;
    EXPECT_TRUE(reader.inbox.messages() == messages);
    return;
  }
  ASSERT_TRUE(eventually([&] { return reader.inbox.count > 0; }));
  auto next = messages.begin();
  for (const auto& received : reader.inbox.messages()) {
    next = std::find(next, messages.end(), received);
    ASSERT_TRUE(next++ != messages.end()) << "a message was changed, repeated or reordered";
  }
}

TEST(Variants, CoverEveryAdapter) {
  const auto listed = listed_variants();
  for (const auto& adapter : built_registry().adapters) {
    EXPECT_EQ(std::ranges::count(listed, adapter.name), 1) << adapter.name;
  }
}

INSTANTIATE_TEST_SUITE_P(Adapters, Contract, testing::ValuesIn(listed_variants()), [](const auto& variant) {
  auto name = variant.param;
  std::ranges::replace_if(name, [](char letter) { return std::isalnum(letter) == 0; }, '_');
  return name;
});

}  // namespace
}  // namespace mwbench
