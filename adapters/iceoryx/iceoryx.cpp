#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <cstring>
#include <iceoryx_posh/popo/listener.hpp>
#include <iceoryx_posh/popo/untyped_subscriber.hpp>
#include <iceoryx_posh/popo/wait_set.hpp>
#include <iceoryx_posh/runtime/posh_runtime.hpp>
#include <iceoryx_versions.hpp>

#include "mwbench/adapter.hpp"
#include "mwbench/stream_settings.hpp"
#include "pools.hpp"
#include "roudi.hpp"
#include "runtime.hpp"

namespace mwbench::ice {
namespace {

namespace popo = iox::popo;

constexpr std::size_t longest_queue = iox::MAX_SUBSCRIBER_QUEUE_CAPACITY;

bool reliable(const Workload& workload) { return workload.delivery == Delivery::reliable; }

iox::capro::ServiceDescription service_of(const Topic& topic) {
  return {"mwbench", {iox::cxx::TruncateToCapacity, topic.name}, "bytes"};
}

std::size_t queue_capacity(const Options& options, const Workload& stream) {
  if (options.has("queue_capacity")) return options.number("queue_capacity");
  return std::min(longest_queue, affordable_queue(pools_for(options), stream));
}

class IceSubscriber final : public Subscriber {
 public:
  IceSubscriber(const Topic& topic, std::size_t capacity, bool listener)
      : subscriber_(
            service_of(topic),
            {.queueCapacity = capacity,
             .queueFullPolicy = reliable(topic.workload) ? popo::QueueFullPolicy::BLOCK_PRODUCER
                                                         : popo::QueueFullPolicy::DISCARD_OLDEST_DATA}) {
    // With nothing attached, the publisher is spared a semaphore.
    if (listener || topic.workload.polled) return;
    if (waitset_.emplace().attachEvent(subscriber_, popo::SubscriberEvent::DATA_RECEIVED).has_error()) {
      throw Failure("cannot attach a subscriber to its wait set");
    }
  }

  bool receive(Sink& sink, Duration patience) override {
    if (take(sink)) return true;
    if (patience <= 0ns || !waitset_) return false;
    // The event of a message that was taken without waiting ends the first wait at once.
    while (!waitset_->timedWait(iox::units::Duration(patience)).empty()) {
      if (take(sink)) return true;
    }
    return false;
  }

  void listen(Sink& sink) override {
    sink_ = &sink;
    const auto callback = popo::createNotificationCallback(take_all, *this);
    if (listener_.emplace()
            .attachEvent(subscriber_, popo::SubscriberEvent::DATA_RECEIVED, callback)
            .has_error()) {
      throw Failure("cannot attach a subscriber to its listener");
    }
  }

 private:
  bool take(Sink& sink) {
    const auto taken = subscriber_.take();
    // The only other error is holding too many chunks, and this holds one.
    if (taken.has_error()) return false;
    const void* payload = taken.value();
    sink.deliver({static_cast<const std::byte*>(payload),
                  iox::mepoo::ChunkHeader::fromUserPayload(payload)->userPayloadSize()});
    subscriber_.release(payload);
    return true;
  }

  static void take_all(popo::UntypedSubscriber* /*subscriber*/, IceSubscriber* self) {
    while (self->take(*self->sink_)) continue;
  }

  popo::UntypedSubscriber subscriber_;
  Sink* sink_ = nullptr;
  std::optional<popo::WaitSet<1>> waitset_;
  std::optional<popo::Listener> listener_;
};

/// Uses the port that UntypedPublisher wraps, since only that shows how full the queues are. A send to a
/// full queue would wait without limit.
class IcePublisher final : public Publisher {
 public:
  explicit IcePublisher(const Topic& topic)
      : reliable_(reliable(topic.workload)),
        alone_(topic.publishers == 1),
        data_(iox::runtime::PoshRuntime::getInstance().getMiddlewarePublisher(
            service_of(topic),
            {.subscriberTooSlowPolicy = reliable_ ? popo::ConsumerTooSlowPolicy::WAIT_FOR_CONSUMER
                                                  : popo::ConsumerTooSlowPolicy::DISCARD_OLDEST_DATA})),
        port_(data_) {}
  IcePublisher(const IcePublisher&) = delete;
  ~IcePublisher() override { port_.destroy(); }

  bool publish(Bytes message, Duration patience) override {
    if (reliable_ && !claim_room(patience)) return false;
    const auto loan = port_.tryAllocateChunk(message.size(), iox::CHUNK_DEFAULT_USER_PAYLOAD_ALIGNMENT);
    if (loan.has_error()) {
      throw Failure(fmt::format("iceoryx has no chunk for {} B ({}); raise chunks= or lower queue_capacity=",
                                message.size(), popo::asStringLiteral(loan.get_error())));
    }
    std::memcpy(loan.value()->userPayload(), message.data(), message.size());
    port_.sendChunk(loan.value());
    return true;
  }

 private:
  /// Waits as iceoryx itself would, by yielding.
  bool claim_room(Duration patience) {
    if (room_ == 0) room_ = least_room();
    if (room_ == 0) {
      for (const auto deadline = Clock::now() + patience; room_ == 0; room_ = least_room()) {
        if (Clock::now() >= deadline) return false;
        sched_yield();
      }
    }
    // Another publisher may take the room meanwhile. The send then waits, and still loses nothing.
    room_ = alone_ ? room_ - 1 : 0;
    return true;
  }

  std::size_t least_room() {
    auto& sender = data_->m_chunkSenderData;
    const std::scoped_lock lock(sender);
    std::size_t least = sender.m_queues.empty() ? 1 : longest_queue;
    for (auto& subscriber : sender.m_queues) {
      auto& queue = subscriber->m_queue;
      least = std::min(least, queue.capacity() - std::min(queue.size(), queue.capacity()));
    }
    return least;
  }

  bool reliable_;
  bool alone_;
  popo::PublisherPortData* data_;
  popo::PublisherPortUser port_;
  std::size_t room_ = 0;
};

class IceTransport final : public Transport {
 public:
  explicit IceTransport(const Session& session)
      : options_(session.options), membership_(join_roudi(session.options.text("url"))) {}

  std::unique_ptr<Subscriber> open_subscriber(const Topic& topic) override {
    return std::make_unique<IceSubscriber>(topic, note(topic), options_.listener());
  }

  std::unique_ptr<Publisher> open_publisher(const Topic& topic,
                                            const std::vector<std::string>& /*addresses*/) override {
    note(topic);
    return std::make_unique<IcePublisher>(topic);
  }

  Properties describe() const override { return described_; }

 private:
  /// Describes the topic's stream, and returns the capacity of its queues.
  std::size_t note(const Topic& topic) {
    const auto& stream = topic.workload;
    const auto capacity = queue_capacity(options_, stream);
    describe_stream(
        described_, topic,
        {{"queue_capacity", std::to_string(capacity)},
         {"full_queue", reliable(stream) ? "WAIT_FOR_CONSUMER, BLOCK_PRODUCER" : "DISCARD_OLDEST_DATA"}});
    return capacity;
  }

  Options options_;
  std::shared_ptr<void> membership_;
  Properties described_{
      {"copies", "one, by the publisher into a loaned chunk; subscribers read it in place"}};
};

std::string obstacle(const Options& options, const Workload& workload) {
  const Ports ports(workload);
  if (workload.subscribers > iox::MAX_SUBSCRIBERS_PER_PUBLISHER ||
      workload.processes > iox::MAX_PROCESS_NUMBER ||
      ports.publishers > iox::MAX_PUBLISHERS - iox::NUMBER_OF_INTERNAL_PUBLISHERS ||
      ports.subscribers > iox::MAX_SUBSCRIBERS) {
    return fmt::format(
        "iceoryx is built for {} processes, {} publishers and {} subscribers, {} of them to a topic",
        iox::MAX_PROCESS_NUMBER, iox::MAX_PUBLISHERS - iox::NUMBER_OF_INTERNAL_PUBLISHERS,
        iox::MAX_SUBSCRIBERS, iox::MAX_SUBSCRIBERS_PER_PUBLISHER);
  }
  const auto wanted = static_cast<std::size_t>(options.number("queue_capacity", 1));
  if (affordable_queue(pools_for(options), workload) >= wanted) return {};
  return fmt::format("iceoryx's pools have too few chunks of {0} B; add some with chunk_size={0},chunks={1}",
                     workload.max_size,
                     ports.publishers * (options.number("queue_capacity", 3) + 1) +
                         (reliable(workload) ? 0 : ports.subscribers));
}

Traits assess(const Options& options, const Workload& workload) {
  if (options.has("chunks") && !options.has("chunk_size"))
    throw UsageError("iceoryx: chunks needs chunk_size");
  return {.unsupported = obstacle(options, workload), .guarantee = workload.delivery, .zero_copy = true};
}

}  // namespace
}  // namespace mwbench::ice

namespace mwbench::adapters {

Adapter iceoryx() {
  return {.name = "iceoryx",
          .summary = "Shared memory by Eclipse; subscribers read the publisher's chunk in place",
          .library = "iceoryx " ICEORYX_LATEST_RELEASE_VERSION,
          .options = {{.name = "queue_capacity",
                       .kind = OptionKind::integer,
                       .help = "Messages that a subscriber's queue holds; by default what the pools allow",
                       .min = 1,
                       .max = ice::longest_queue},
                      {.name = "chunk_size",
                       .kind = OptionKind::bytes,
                       .help = "Gives RouDi a pool of chunks of this size",
                       .min = 8,
                       .max = 1 << 30},
                      {.name = "chunks",
                       .kind = OptionKind::integer,
                       .help = "How many that pool has; by default 16",
                       .min = 2,
                       .max = 1 << 20},
                      dispatch_option()},
          .assess = ice::assess,
          .open = open_as<ice::IceTransport>,
          .broker = [](const Options& options) { return std::optional(ice::private_roudi(options)); },
          .abilities = {.fan_in = true, .streams = true}};
}

}  // namespace mwbench::adapters
